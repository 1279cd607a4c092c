"""Finds the few stretches of a text in which a report may start."""
