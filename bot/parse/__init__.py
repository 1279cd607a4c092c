"""Text in, failures out.

A search for anchors picks the windows worth reading (windows), each is made plain (page), formats read the reports
on it (reports), a failure's reports are joined (effects), and its repeats are counted (repeats).
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.model.failure import Failure
from bot.model.faults import contained
from bot.parse import limits
from bot.parse.anchors import anchor_searcher, has_header
from bot.parse.effects import join_effects
from bot.parse.page import open_page
from bot.parse.repeats import count_repeats
from bot.parse.reports import PageReader, Report
from bot.parse.symbols import Symbols
from bot.parse.titles import with_title
from bot.parse.windows import find_windows

__all__ = ["VERSION", "Reading", "find_failures", "read_stream"]

VERSION = 2  # Raise it when stored excerpts would now be read differently.


@dataclass(frozen=True, slots=True)
class Reading:
    failures: tuple[Failure, ...]
    omitted: tuple[str, ...] = ()  # What a limit left out, in sentences.


def find_failures(text: str, title: str = "") -> tuple[Failure, ...]:
    """The distinct failures in a text, in order. One that only an issue's title names comes last, at line 1."""
    return read_stream([text.encode(errors="replace")], title).failures


def read_stream(chunks: Iterable[bytes], title: str = "") -> Reading:
    """Reads UTF-8 of any size. How it is cut into chunks makes no difference."""
    allowance = limits.ParseBudget()
    reports = _reports(chunks, allowance)
    with contained("merging reports"):
        reports = join_effects(reports)
    failures = [_finished(report, allowance) for report in reports if report.failure.tool]
    with contained("counting repeats"):
        failures = count_repeats(failures, allowance)
    symbols = Symbols(allowance)
    for index, failure in enumerate(failures):
        with contained("demangling"):
            failures[index] = symbols.resolve(failure)
    with contained("reading the title"):
        for named in find_failures(" ".join(title.split()))[:1] if title else ():
            failures = list(with_title(named, failures))
    return Reading(tuple(failures), tuple(allowance.omitted))


def _reports(chunks: Iterable[bytes], allowance: limits.ParseBudget) -> list[Report]:
    reports: list[Report] = []
    read_already: set[int] = set()
    line = 1
    try:
        for window in find_windows(chunks, has_header, allowance):
            line = max(line, window.line)
            with contained("reading a window"):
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
