"""Globs for names and messages. Only `*` is wild: `?` and brackets are common there, as in `??` and `operator[]`."""

from __future__ import annotations


def matches(glob: str, text: str) -> bool:
    """Whether it covers the whole text. The first place of each piece is as good as any, so nothing backtracks."""
    if "*" not in glob:
        return glob == text
    first, *middle, last = glob.split("*")
    at, end = len(first), len(text) - len(last)
    if at > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        if (found := text.find(piece, at, end)) < 0:
            return False
        at = found + len(piece)
    return True


def occurs(glob: str, text: str) -> bool:
    return matches(f"*{glob}*", text)


def longest_literal(glob: str) -> str:
    """A piece that every matching text holds, and that a plain search can look for first."""
    return max(glob.split("*"), key=len)
