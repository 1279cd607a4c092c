"""Text in, failures out.

A search for anchors picks the windows worth reading (windows), each is made plain (page), formats read the reports
on it (reports), a failure's reports are joined (effects), and its repeats are counted (repeats).
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.model.failure import Failure
from bot.parse import limits
from bot.parse.anchors import anchor_searcher, has_header
from bot.parse.effects import join_effects
from bot.parse.page import open_page
from bot.parse.repeats import count_repeats
from bot.parse.reports import PageReader, Report
from bot.parse.symbols import Symbols
from bot.parse.windows import find_windows

__all__ = ["VERSION", "Reading", "find_failures", "read_stream"]

VERSION = 1  # Raise it when stored excerpts would now be read differently.


@dataclass(frozen=True, slots=True)
class Reading:
    failures: tuple[Failure, ...]
    omitted: tuple[str, ...] = ()  # What a limit left out, in sentences.


def find_failures(text: str) -> tuple[Failure, ...]:
    """The distinct failures in a text, in order."""
    return read_stream([text.encode(errors="replace")]).failures


def read_stream(chunks: Iterable[bytes]) -> Reading:
    """Reads UTF-8 of any size. How it is cut into chunks makes no difference."""
    allowance = limits.ParseBudget()
    reports = join_effects(_reports(chunks, allowance))
    symbols = Symbols(allowance)
    failures = count_repeats((_finished(report, allowance) for report in reports), allowance)
    return Reading(tuple(map(symbols.resolve, failures)), tuple(allowance.omitted))


def _reports(chunks: Iterable[bytes], allowance: limits.ParseBudget) -> list[Report]:
    reports: list[Report] = []
    read_already: set[int] = set()
    line = 1
    try:
        for window in find_windows(chunks, has_header, allowance):
            line = max(line, window.line)
            reader = PageReader(open_page(window, anchor_searcher(), allowance), allowance, read_already)
            for report in reader.reports():
                reports.append(report)
                line = report.end
            read_already = reader.read_beyond()
    except limits.OutOfEffortError:
        allowance.omit(f"Failures after line {line:,} were left out: the text holds too much that looks like a report.")
    return reports


def _finished(report: Report, allowance: limits.ParseBudget) -> Failure:
    failure = report.failure
    if len(failure.message) > limits.MESSAGE_LENGTH:
        allowance.omit(limits.LONG_MESSAGE)
    return replace(
        failure,
        message=limits.without_middle(failure.message.strip(), limits.MESSAGE_LENGTH),
        excerpt="\n".join([*report.run.lines, *(text for _, _, text in report.lines)]).strip("\n"),
    )
