"""Compares the bot's links with what maintainers called duplicates, once the whole tracker has been learned."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from bot.model.reference import Reference
from bot.pipeline.load.duplicates import chain, kept_issues
from bot.pipeline.load.reader import Reader
from bot.runners.replay.play import Judgement
from bot.store import issues


class Outcome(StrEnum):
    AGREED = "agreed"  # Maintainers put both issues in one group of duplicates.
    CONTRADICTED = "contradicted"  # They called the issue a duplicate, and the linked one is not in its group.
    NO_VERDICT = "no_verdict"  # Which does not make the link right, or wrong.


class Repeat(StrEnum):
    """What became of an issue whose group of duplicates holds an earlier report."""

    FOUND = "found"
    MISSED = "missed"
    NO_FAILURE = "no_failure"  # Missed too: the bot saw nothing in it to match.


@dataclass(frozen=True)
class Marked:
    judgement: Judgement
    outcomes: dict[Reference, Outcome]  # For each linked issue.
    confidence: str | None  # Of its surest links,
    outcome: Outcome | None  # and the best of their outcomes.
    duplicate_of: Reference | None  # The issue that maintainers kept.
    closed_as_duplicate: bool
    repeat: Repeat | None


class Grader:
    def __init__(self, reader: Reader) -> None:
        self._store, self._repository = reader.store, reader.repository
        self._kept = kept_issues(self._store, self._repository)
        self._first: dict[Reference, int] = {}  # Each group's first report here; 0 if it was kept elsewhere.
        for number, kept in self._kept.items():
            here = 0 if kept.repository else kept.number or 0
            self._first[kept] = min(self._first.get(kept, here), number)

    def mark(self, judgement: Judgement) -> Marked:
        this = Reference(number=judgement.number)
        kept = self._kept.get(judgement.number, this)
        otherwise = Outcome.NO_VERDICT if kept == this else Outcome.CONTRADICTED
        links = [link for entry in judgement.entries for link in entry.links]
        outcomes = {it.reference: Outcome.AGREED if self._kept_for(it.reference) == kept else otherwise for it in links}
        surest = [link for link in links if link.is_known] or links
        agrees = any(outcomes[link.reference] == Outcome.AGREED for link in surest)
        repeat = None
        if self._first.get(kept, judgement.number) < judgement.number:
            repeat = Repeat.FOUND if agrees else Repeat.MISSED if judgement.entries else Repeat.NO_FAILURE
        issue = issues.get(self._store, self._repository.id, judgement.number)
        return Marked(
            judgement,
            outcomes,
            confidence=surest[0].confidence if surest else None,
            outcome=Outcome.AGREED if agrees else otherwise if surest else None,
            duplicate_of=None if kept == this else kept,
            closed_as_duplicate=issue is not None and issue.state_reason == "duplicate",
            repeat=repeat,
        )

    def _kept_for(self, reference: Reference) -> Reference:
        return chain(self._store, self._repository, reference)[-1]


@dataclass
class Tally:
    """Everything is counted in issues."""

    issues: int = 0
    with_failure: int = 0
    replies: int = 0
    unnamed_duplicates: int = 0  # Closed as duplicates, with no word of what.
    links: Counter[tuple[str, Outcome]] = field(default_factory=Counter)
    repeats: Counter[Repeat] = field(default_factory=Counter)

    def add(self, marked: Marked) -> None:
        self.issues += 1
        self.with_failure += bool(marked.judgement.entries)
        self.replies += marked.judgement.reply is not None
        self.unnamed_duplicates += marked.closed_as_duplicate and marked.duplicate_of is None
        if marked.confidence and marked.outcome:
            self.links[marked.confidence, marked.outcome] += 1
        if marked.repeat:
            self.repeats[marked.repeat] += 1
