"""Advice for a failure, kept as data."""
