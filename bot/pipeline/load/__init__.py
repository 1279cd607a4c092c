"""Reads GitHub and the store, and writes to neither."""
