"""Writes decisions as Markdown. The only place that escapes text. No I/O."""
