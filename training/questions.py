"""A report as the matcher met it: its candidates' features, and the truth about each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bot.match.lookup import Index, look_up
from bot.match.model import Model
from bot.match.ranking import MOST_LINKS, Candidate, Match, candidates, doubted, judge, rank
from bot.match.report import Report
from bot.model.classes import FrameRules

RULES = FrameRules()


class Truth(Enum):
    SAME = auto()
    OTHER = auto()
    UNMARKED = auto()  # The report's bug is on record, and nobody put the candidate with it.
    ONE_FIX = auto()  # No verdict, but one change closed both,
    TWO_FIXES = auto()  # or each had its own.
    UNKNOWN = auto()


@dataclass(frozen=True)
class Question:
    at: float
    is_repeat: bool | None  # None where its bug is not on record.
    has_failure: bool
    candidates: list[Candidate]
    truth: dict[str, Truth]  # By the candidate's bug.
    fixed: set[str]  # The bugs among them with a fix on record.

    def links(self, model: Model) -> list[Match]:
        ranked = rank((judge(it, model) for it in self.candidates), RULES)
        links = [doubted(it) if it.candidate.bug.ref in self.fixed else it for it in ranked if it.confidence]
        return sorted(links, key=lambda link: link.confidence != "known")[:MOST_LINKS]

    def truth_of(self, match: Match) -> Truth:
        return self.truth[match.candidate.bug.ref]


def ask(
    reports: Sequence[Report],
    index: Index,
    at: float,
    is_repeat: bool | None,
    truth: Callable[[str], Truth],
    has_fix: Callable[[str], bool] = lambda _: False,
) -> Question:
    found = [it for report in reports for it in candidates(report, look_up(report, index, RULES), RULES)]
    refs = {it.bug.ref for it in found}
    fixed = {it.bug.ref for it in found if it.days_closed is not None and has_fix(it.bug.ref)}
    return Question(at, is_repeat, bool(reports), found, {ref: truth(ref) for ref in refs}, fixed)
