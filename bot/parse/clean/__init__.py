"""Turns such a stretch back into the plain lines that the tool printed."""
