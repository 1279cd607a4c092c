"""Decides from a block's raw bytes whether a report may start in it. This is all that most of a log ever meets."""

from __future__ import annotations

from functools import cache

from bot.model.faults import contained
from bot.parse.clean import unwrap
from bot.parse.formats import FORMATS
from bot.parse.limits import ParseBudget, header_effort
from bot.parse.scan.search import Searcher

LONG_LINE = 2_000
MOST_CHECKED = 200  # With more anchors than this, opening the block costs no more than checking each.


@cache
def anchor_searcher() -> Searcher:
    """Its groups are the rows of the table of formats."""
    return Searcher([form.anchors for form in FORMATS], {row for row, form in enumerate(FORMATS) if form.any_case})


@cache
def _log_searcher() -> Searcher:
    anchors = [() if form.is_prose else form.anchors for form in FORMATS]
    return Searcher(anchors, {row for row, form in enumerate(FORMATS) if form.any_case})


def has_header(block: bytes, budget: ParseBudget) -> bool:
    checked = 0

    def is_header(row: int, end: int) -> bool:
        nonlocal checked
        checked += 1
        start, stop = block.rfind(b"\n", 0, end - 1) + 1, block.find(b"\n", end - 1)
        if checked > MOST_CHECKED or not 0 <= stop - start <= LONG_LINE:
            return True
        budget.spend(header_effort(stop - start))
        line = unwrap.plain_text(block[start:stop].decode(errors="replace"))
        return any(FORMATS[row].header.search(piece.rstrip()) for piece in unwrap.hidden_lines(line))

    with contained("scanning"):
        return _log_searcher().find(block, is_header)
    return True
