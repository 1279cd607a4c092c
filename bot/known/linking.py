"""Chooses among the known issues that resemble a failure, by what maintainers have said of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.match import Comparison, compare, signature
from bot.model.classes import FrameRules
from bot.model.correction import Correction, latest
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.snapshot import Link

MOST_LINKS = 2


@dataclass(frozen=True)
class Lead:
    """A known issue with an example that resembles a failure."""

    chain: list[Reference]  # From the example's issue to the one that maintainers kept.
    comparison: Comparison
    is_dead_end: bool = False  # Closed as a duplicate, and nobody said of what.
    rejected: Sequence[Failure] = ()  # Called distinct from it on other threads.


@dataclass(frozen=True)
class Taught:
    """What maintainers have said on one thread."""

    corrections: Sequence[Correction]
    failures: Mapping[str, Failure]  # The one that each correction names, by its source.
    rules: FrameRules

    def issue_of(self, failure: Failure) -> Correction | None:
        named = [it for it in self.corrections if it.source in self.failures and self._is_about(it, failure)]
        return latest(named, "known", "file", "duplicate")

    def is_distinct(self, chain: Sequence[Reference], failure: Failure) -> bool:
        """By a maintainer's last word about it."""
        names = set(map(str, chain))
        last = latest([it for it in self.corrections if it.target in names and self._is_about(it, failure)])
        return last is not None and last.verb == "distinct"

    def _is_about(self, correction: Correction, failure: Failure) -> bool:
        """A correction that names no failure is about all of them."""
        named = self.failures.get(correction.source)
        if named is None or correction.details.get("whole_thread"):
            return True
        if signature(named, self.rules) == signature(failure, self.rules):
            return True
        return compare(named, failure, self.rules).confidence == "known"


def sort_out(leads: Sequence[Lead], failure: Failure, taught: Taught) -> tuple[list[Lead], list[Lead]]:
    """The leads that may stand alone, best first, and those to call related if none of them will do."""
    kept, doubt = [], 0.0
    for lead in (lead for lead in leads if lead.comparison.confidence):
        comparisons = (compare(failure, other, taught.rules) for other in lead.rejected)
        against = max((it.score for it in comparisons if it.confidence == "known"), default=-1)
        score, is_rejected = lead.comparison.score, taught.is_distinct(lead.chain, failure)
        # Evidence no better than what a maintainer has rejected proves nothing.
        if is_rejected or against == score:
            doubt = max(doubt, score)
        if not is_rejected and against <= score:
            kept.append(lead)
    kept.sort(key=lambda lead: (lead.comparison.confidence != "known", lead.is_dead_end))
    return [lead for lead in kept if lead.comparison.score > doubt], kept[:MOST_LINKS]


def as_matched(link: Link, comparison: Comparison) -> Link:
    # After a fix, another bug often reaches the same assertion.
    doubtful = comparison.message_only and (link.fix is not None or link.state == "closed")
    confidence = "related" if doubtful else comparison.confidence or "related"
    return replace(link, confidence=confidence, why=comparison.why, score=comparison.score, is_matched=True)


def best_of(links: Sequence[Link]) -> tuple[Link, ...]:
    best = [link for link in links if link.is_known] or links
    return tuple({link.reference: link for link in reversed(best)}.values())[::-1][:MOST_LINKS]
