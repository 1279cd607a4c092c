"""A parser's view of the lines round a header: no prefix, no other process's lines, nothing past the next report."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from bot.model.failure import Failure
from bot.parse import limits
from bot.parse.clean.page import Page
from bot.parse.clean.prefix import Prefix
from bot.parse.patterns import regex

FENCE = regex(r"\s*+(?:```|~~~\s*+$)")
NEIGHBOURS = 10
EXCERPT_LINES = 3 * limits.FRAMES  # Enough for every frame that is kept.
SKIPPED_LENGTH = 300  # Of a line that no parser understood, in an excerpt.

Excerpt = tuple[tuple[int, int, str], ...]  # Each line after its number in the text and its index on the page.


class Rank(IntEnum):
    """The order in which formats read a page. Each gets the lines that those before it left."""

    TOOL = 0  # One tool's own report.
    FATAL_LINE = 1
    SIGNAL = 2
    CRASH = 3  # Only the word.
    STACK = 4
    VERDICT = 5
    MENTION = 6


@dataclass(frozen=True, slots=True)
class Format:
    anchors: tuple[str, ...]  # Plain text. Only a line that holds one is tried, so they should be long and rare.
    header: re.Pattern[str]  # Searched for in that line. What comes before its match is the prefix.
    parse: Callable[[LineCursor], Failure | None]
    interrupts: bool = True  # False if its header may also be a line of another report.
    any_case: bool = False  # Of its anchors.
    rank: Rank = Rank.TOOL
    is_prose: bool = False  # Its anchors are people's words, which are looked for in no text longer than an issue.

    @property
    def name(self) -> str:
        """That of its module."""
        return getattr(self.parse, "func", self.parse).__module__.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What the cursors of one page share."""

    page: Page
    budget: limits.ParseBudget
    is_boundary: Callable[[int], bool]  # Another report or another test starts at this index.
    taken: set[int]  # The indexes of the lines that earlier reports kept.

    def line(self, index: int) -> str:
        return limits.without_middle(self.page.lines[index].rstrip(), limits.LINE_LENGTH)

    def header(self, form: Format, index: int) -> re.Match[str] | None:
        line = self.line(index)
        self.budget.spend(limits.header_effort(len(line)), lines=0)
        return form.header.search(line)


class LineCursor:
    """Offers lines one at a time. The parser calls `keep` for each that is part of its report."""

    def __init__(self, surroundings: Surroundings, index: int, header: re.Match[str], rank: Rank) -> None:
        self.rank = rank
        self.header = header
        self.index = index
        self.budget = surroundings.budget
        self.kept = {index}
        self.at_boundary = False  # The line last offered starts another report or test.
        self._surroundings = surroundings
        self._start = header.start()
        self._anchors = surroundings.page.anchors
        self._offered = self._first = self._last = index
        self._seen: dict[int, str] = {}
        self._excerpt: dict[int, str] = {}

    @property
    def head(self) -> str:
        return self.header.string[: self._start]

    @property
    def line(self) -> str:
        """The report's part of the header's line."""
        return self.header.string[self._start :].rstrip()

    def begin_at(self, offset: int) -> None:
        """For a report that starts before its header's match. Call it before reading other lines."""
        self._start = offset

    def keep(self, *, skipped: bool = True) -> None:
        """Makes the line last offered part of the report. With `skipped`, the excerpt has those passed over too."""
        self.share(skipped=skipped)
        self.kept.add(self._offered)

    def keep_all(self) -> None:
        """Keeps the line last offered and those passed over on the way to it: they were one line once."""
        between = range(self._last + 1, self._offered) or range(self._offered + 1, self._first)
        wrapped = {index: self._seen[index] for index in between if index in self._seen}
        self.keep()
        self._excerpt |= wrapped
        self.kept |= wrapped.keys()

    def share(self, *, skipped: bool = True) -> None:
        """As `keep`, for a line in which another report may start, such as an exception's message."""
        if skipped:
            between = range(self._last + 1, self._offered) or range(self._offered + 1, self._first)
            unread = (index for index in between if index in self._seen and index not in self._anchors)
            self._excerpt |= {index: self._seen[index][:SKIPPED_LENGTH] for index in unread}
        self._excerpt[self._offered] = self._seen[self._offered]
        self._first, self._last = min(self._first, self._offered), max(self._last, self._offered)

    def ahead(self, patience: float, *, through: bool = False, blanks: bool = False) -> Iterator[str]:
        """The lines after the last one kept, up to `patience` unkept ones or, unless `through`, a boundary."""
        page = self._surroundings.page
        missed = 0.0
        for index in range(self._last + 1, len(page.lines)):
            if missed >= patience:
                return
            line = self._offer(index)
            if line is not None and self.at_boundary and not through:
                return
            if line or (blanks and line is not None):
                yield line
            # Some pastes have a blank line after every line, and other processes may print many.
            missed = 0 if self._last >= index else missed + (1 if line else 0.25 if line == "" else 0.05)
        if not page.is_last:
            self.budget.omit(limits.LONG_REPORT)

    def behind(self, reach: int, *, through: bool = False, taken: bool = False) -> Iterator[str]:
        """Up to `reach` lines before the header, nearest first. Only `taken` goes into another report."""
        for index in range(self.index - 1, max(self.index - 4 * reach - NEIGHBOURS, 0) - 1, -1):
            line = self._offer(index)
            if not line:
                continue
            if (index in self._surroundings.taken and not taken) or (self.at_boundary and not through):
                return
            yield line
            if not (reach := reach - 1):
                return

    def paragraph(self, most: int, until: re.Pattern[str] | None = None) -> list[str]:
        """Keeps the next lines, up to a blank one or one that `until` matches."""
        lines: list[str] = []
        below = self._surroundings.page.lines[self.index + 1 : self.index + 6 : 2]
        is_double_spaced = not any(map(str.strip, below))
        for line in self.ahead(0.5, blanks=not is_double_spaced):
            text = line.strip()
            if not text or len(lines) == most or FENCE.match(line) or (until and until.match(text)):
                break
            self.keep()
            lines.append(text)
        return lines

    def span(self) -> list[int]:
        """The indexes of its process's lines from the header to the last one kept."""
        return [self.index, *(index for index in self._seen if self.index < index <= self._last)]

    def excerpt(self) -> Excerpt:
        page = self._surroundings.page
        if any(len(page.lines[index]) > limits.LINE_LENGTH for index in self.kept):
            self.budget.omit(limits.LONG_LINE)
        lines = self._excerpt | {self.index: self.line}
        *indexes, last = sorted(lines)
        return tuple((page.numbers[index], index, lines[index]) for index in (*indexes[:EXCERPT_LINES], last))

    @cached_property
    def prefix(self) -> Prefix:
        lines = self._surroundings.page.lines
        near = lines[self.index + 1 : self.index + NEIGHBOURS] + lines[max(self.index - 2, 0) : self.index]
        self.budget.spend(min(len(self.head), 200) * 4)
        return Prefix(self.head, near)

    def is_foreign(self, index: int) -> bool:
        """Whether another process printed this line."""
        if not self.prefix.speaker:
            return False
        speaker = self.prefix.speaker_of(self._surroundings.page.lines[index])
        return speaker not in (None, self.prefix.speaker) and self._is_interleaved

    @cached_property
    def _is_interleaved(self) -> bool:
        """A number in a prefix may count lines or seconds. One that names a process comes back after another."""
        near = self._surroundings.page.lines[max(self.index - NEIGHBOURS, 0) : self.index + 4 * NEIGHBOURS]
        self.budget.spend(min(len(self.head), 200) * len(near) // 2)
        speakers = filter(None, map(self.prefix.speaker_of, near))
        turns = "".join("u" if speaker == self.prefix.speaker else "-" for speaker in speakers)
        return "-" in turns.strip("-")

    def _offer(self, index: int) -> str | None:
        line = self._surroundings.line(index)
        self.budget.spend(len(line))
        if self.is_foreign(index):
            return None
        self._offered = index
        is_taken = index > self.index and index in self._surroundings.taken
        self.at_boundary = is_taken or self._surroundings.is_boundary(index)
        self._seen[index] = self.prefix.strip(line).rstrip()
        return self._seen[index]
