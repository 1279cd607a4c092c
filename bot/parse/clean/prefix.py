"""Learns what a CI system, a test runner or a quotation put before each line of a report, from the report itself."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from bot.parse.patterns import regex

LONGEST = 200
TOKEN = regex(
    r"\s*+(?:(?P<clock>\d++(?:[-:./T]\d++)++(?:,\d{3})?Z?)|(?P<number>\d++)|(?P<word>[^\W\d][\w.-]*+)|(?P<mark>\S))"
)
CLOSING_MARKS = frozenset(">:|])+")  # A prefix that ends in one of these needs no space after it.
ZEROS = str.maketrans("123456789", "000000000")

Speaker = tuple[str, ...]


class Prefix:
    """The text before a report's first line. Other lines carry as much of it as they share, numbers aside."""

    def __init__(self, head: str, following: Iterable[str]) -> None:
        self._head = head[:LONGEST]
        self._shape = self._head.translate(ZEROS)
        self._tokens = list(TOKEN.finditer(self._head.rstrip()))
        shared = Counter(self._shared(line)[0] for line in following if line.strip()) if self._tokens else Counter()
        # The head may go on past the prefix, with a program's name or a sentence.
        self._length = max((length for length in shared if length), key=lambda n: (shared[n], n), default=0)
        self.end = self._tokens[self._length - 1].end() if self._length else 0
        while self._length and self._tokens[self._length - 1]["mark"] not in (None, *CLOSING_MARKS):
            self._length -= 1
        self.speaker = self.speaker_of(head)

    def strip(self, line: str) -> str:
        if not self._tokens:
            return line.removeprefix(self._head)
        count, end = self._shared(line)
        if not count:
            return line
        gap = self._head[self._tokens[count - 1].end() :]
        indent = len(gap) - len(gap.lstrip())
        return line[end : end + indent].lstrip() + line[end + indent :]

    def speaker_of(self, line: str) -> Speaker | None:
        """The names and numbers that say which process printed a line, if it has a prefix of this form."""
        names = []
        position = 0
        for ours in self._tokens[: self._length]:
            theirs = TOKEN.match(line, position, LONGEST * 2)
            if not theirs or theirs.lastgroup != ours.lastgroup or theirs["mark"] != ours["mark"]:
                return None
            if name := theirs["word"] or theirs["number"]:
                names.append(name)
            position = theirs.end()
        return tuple(names) or None

    def _shared(self, line: str) -> tuple[int, int]:
        """How many of the head's tokens a line starts with, and where they end in it."""
        if line[: len(self._shape)].translate(ZEROS) == self._shape and self._shape[-1] in " \t>:|]":
            return len(self._tokens), self._tokens[-1].end()
        shared, position = (0, 0), 0
        for count, ours in enumerate(self._tokens, 1):
            theirs = TOKEN.match(line, position, LONGEST * 2)
            if not theirs or theirs.lastgroup != ours.lastgroup:
                break
            if theirs["mark"] != ours["mark"] or theirs["word"] != ours["word"]:
                break
            position = theirs.end()
            if self._ends_field(ours, line[position : position + 1]):
                shared = count, position
        return shared

    def _ends_field(self, token: re.Match[str], next_in_line: str) -> bool:
        next_in_head = self._head[token.end() : token.end() + 1]
        if next_in_head.isspace():
            return not next_in_line.strip() or token["mark"] in (">", "|")
        return not next_in_head or token["mark"] in CLOSING_MARKS
