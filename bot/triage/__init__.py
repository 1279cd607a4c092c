"""Decides what a thread should be told. No I/O."""
