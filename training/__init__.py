"""Fits the matcher's weights. See docs/matching.md."""
