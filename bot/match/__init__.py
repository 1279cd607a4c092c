"""Tells the same bug from a look-alike, with the evidence. No I/O."""
