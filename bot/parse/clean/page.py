"""A window as parsers see it: plain lines, broken where the tool broke them."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import stringzilla

from bot.parse import limits
from bot.parse.clean import flattened, reflow, unwrap, wordwrap
from bot.parse.scan.windows import Window

ESCAPE_STARTS = b'\n\r&\\<[{"'

AnchorSearch = Callable[[Sequence[str]], dict[int, set[int]]]


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[str]
    numbers: Sequence[int]  # Of each line in the original text, where several may have shared one.
    own: range  # The indexes of the lines at which this page's reports start.
    anchors: dict[int, set[int]]  # By index, the formats whose anchors a line holds.
    is_last: bool


@dataclass(slots=True)
class _Lines:
    """One of a window's three parts, while it is being mended."""

    texts: list[str]
    numbers: Sequence[int]

    def split(self, pieces: Callable[[int, str], list[str]]) -> None:
        texts: list[str] = []
        numbers = array("q")
        for index, (text, number) in enumerate(zip(self.texts, self.numbers, strict=True)):
            found = pieces(index, text)
            texts += found
            numbers.extend([number] * len(found))
        self.texts, self.numbers = texts, numbers

    def join(self, cuts: dict[int, str]) -> None:
        groups: list[list[str]] = []
        for index, text in enumerate(self.texts):
            if index - 1 in cuts:
                groups[-1] += cuts[index - 1], text
            else:
                groups.append([text])
        self.texts = ["".join(group) for group in groups]
        self.numbers = array("q", (number for index, number in enumerate(self.numbers) if index - 1 not in cuts))


def open_page(window: Window, search: AnchorSearch, budget: limits.ParseBudget) -> Page:
    lines: list[str] = []
    numbers = array("q")  # A page of blank lines has a million.
    anchored: dict[int, set[int]] = {}
    starts = []
    number = window.line
    for data in (window.before, window.own, window.after):
        part, found = _mended(data, number, search, budget)
        starts.append(len(lines))
        anchored |= {len(lines) + index: formats for index, formats in found.items()}
        lines += part.texts
        numbers.extend(part.numbers)
        number += stringzilla.count(data, b"\n")
    return Page(lines, numbers, range(starts[1], starts[2]), anchored, window.is_last)


def _mended(
    data: bytes, number: int, search: AnchorSearch, budget: limits.ParseBudget
) -> tuple[_Lines, dict[int, set[int]]]:
    if not data:
        return _Lines([], ()), {}
    escapes = stringzilla.count_byteset(data, ESCAPE_STARTS)
    budget.spend(len(data) // limits.BYTES_PER_EFFORT + escapes * limits.ESCAPE_EFFORT)
    text = unwrap.plain_text(data.decode(errors="replace"))
    texts = text.removesuffix("\n").split("\n") if text else []
    part = _Lines(texts, range(number, number + len(texts)))
    if unwrap.may_hide_lines(text):
        part.split(lambda _, line: unwrap.hidden_lines(line) if unwrap.may_hide_lines(line) else [line])
    anchored = search(part.texts)
    budget.spend(sum(len(part.texts[index]) + 30 for index in anchored))
    return part, search(part.texts) if _restore_breaks(part, anchored, budget) else anchored


def _restore_breaks(part: _Lines, anchors: Collection[int], budget: limits.ParseBudget) -> bool:
    """Whether lines had to be split or joined. A text has met one such mishap at most."""
    pieces = ((index, flattened.split_run_together(part.texts[index])) for index in anchors)
    if split := {index: found for index, found in pieces if len(found) > 1}:
        part.split(lambda index, line: split.get(index) or [line])
        return True
    cuts = reflow.wrapped_lines(part.texts, anchors)
    wraps = wordwrap.word_wraps(part.texts, anchors, budget)
    # A few of the lines that were broken between words fill the width by chance.
    if len(wraps) > 1.5 * len(cuts):
        for index, quote in wraps.items():
            part.texts[index], part.texts[index + 1] = part.texts[index].rstrip(), part.texts[index + 1][quote:]
        cuts = dict.fromkeys(wraps, " ")
    if cuts:
        part.join(cuts)
    return bool(cuts)
