"""Decides from a block's raw bytes whether a report may start in it. This is all that most of a log ever meets."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from bot.model.faults import contained
from bot.parse.clean import unwrap
from bot.parse.formats import FORMATS
from bot.parse.limits import ParseBudget, header_effort
from bot.parse.scan.search import Searcher

LONG_LINE = 2_000
MOST_CHECKED = 200  # With more anchors than this, opening the block costs no more than checking each.


@cache
def _searcher(*, prose: bool) -> Searcher:
    """Its groups are the rows of the table of formats."""
    anchors = [form.anchors if form.is_prose is prose else () for form in FORMATS]
    return Searcher(anchors, {row for row, form in enumerate(FORMATS) if form.any_case})


def anchored_lines(lines: Sequence[str], *, with_prose: bool) -> dict[int, set[int]]:
    """By a line's index, in order, the rows of the formats whose anchors it holds."""
    found = _searcher(prose=False).lines(lines)
    for index, rows in _searcher(prose=True).lines(lines).items() if with_prose else ():
        found.setdefault(index, set()).update(rows)
    return dict(sorted(found.items()))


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
        return _searcher(prose=False).find(block, is_header)
    return True
