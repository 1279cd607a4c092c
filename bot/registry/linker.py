"""Links the failures of one thread to known issues: by what maintainers taught, by rule, and by matching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.config import Rule
from bot.match import Comparison, compare, signature
from bot.model.correction import Correction, latest
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.registry import examples
from bot.registry.duplicates import chain, read_reference, verdict_on
from bot.registry.known import KnownIssues
from bot.registry.workspace import Workspace, config_of
from bot.snapshot import Link
from bot.store import corrections, issues, repositories, sightings
from bot.store.database import Connection
from bot.store.repositories import Repository

LOG_LINE = "log-line"  # The kind of a failure that only a `log` rule sees.
_MOST_LINKS = 2
_MOST_CANDIDATES = 5


@dataclass(frozen=True)
class Lead:
    """An example that resembles a failure."""

    chain: list[Reference]  # From the example's issue to the one that maintainers kept.
    example: Sighting
    comparison: Comparison


class Linker:
    """`thread` is None for a text that belongs to no thread. An issue matches only what was reported before it."""

    def __init__(
        self, workspace: Workspace, thread: int | None, *, is_issue: bool, known: KnownIssues | None = None
    ) -> None:
        self._workspace, self._repository = workspace, workspace.repository
        self._thread, self._itself, self._is_issue = thread, Reference(number=thread), is_issue
        self._known, self._rules = known or KnownIssues(workspace), workspace.config.frame_rules
        with workspace.database.read() as connection:
            upstreams = repositories.upstreams_of(connection, self._repository.id)
            self._corrections = corrections.of_thread(connection, self._repository.id, thread) if thread else []
            named = sightings.of_sources(connection, self._repository.id, [it.source for it in self._corrections])
            self._verdict = verdict_on(connection, self._repository, thread) if thread else None
        self._named = {sighting.source: sighting.failure for sighting in named}
        self.homes = [self._repository, *(upstream.repository for upstream in upstreams)]

    def links(self, failure: Failure) -> tuple[Link, ...]:
        found = [*self._taught(failure), *self._ruled(failure)]
        if not found and failure.kind != LOG_LINE:
            found = [link for home in self.homes for link in self._matched(home, failure)]
        best = [link for link in found if link.is_known] or found
        return tuple({link.reference: link for link in reversed(best)}.values())[::-1][:_MOST_LINKS]

    def leads(self, home: Repository, failure: Failure) -> list[Lead]:
        """Matches first, then near misses."""
        return [lead for lead in self._leads(home, failure) if not self._is_called_distinct(lead.chain, failure)]

    def _leads(self, home: Repository, failure: Failure) -> list[Lead]:
        with self._workspace.database.read() as connection:
            candidates = examples.lookup(
                connection, home.id, failure, self._rules, index_rules=config_of(home).frame_rules, accept=self._counts
            )
            taught_first = sorted(candidates, key=lambda it: not _is_taught(it.sighting, it.comparison))
            leads = [
                Lead(self._chain(connection, it.sighting.example_of or "", home), it.sighting, it.comparison)
                for it in taught_first[:_MOST_CANDIDATES]
            ]
        return [lead for lead in leads if lead.chain[-1] != self._itself]

    def _counts(self, example: Sighting) -> bool:
        if example.repository_id != self._repository.id or example.thread is None or self._thread is None:
            return True
        return example.thread < self._thread or not self._is_issue

    def _taught(self, failure: Failure) -> list[Link]:
        about_it = [it for it in self._corrections if it.source in self._named and self._is_about(it, failure)]
        correction = latest(about_it, "known", "file", "duplicate") or self._verdict
        return self._named_link(correction.target, failure, "") if correction and correction.target else []

    def _ruled(self, failure: Failure) -> list[Link]:
        def applies(rule: Rule) -> bool:
            return rule.applies_to_line(failure.message) if failure.kind == LOG_LINE else rule.applies(failure)

        return [
            replace(link, note=rule.note or link.note)
            for rule in filter(applies, self._workspace.config.known)
            for link in self._named_link(rule.issue, failure, "a rule in the config names it")
        ]

    def _named_link(self, reference: str, failure: Failure, why: str) -> list[Link]:
        with self._workspace.database.read() as connection:
            path = self._chain(connection, reference, self._repository)
        is_excluded = path[-1] == self._itself or self._is_called_distinct(path, failure)
        link = None if is_excluded else self._known.describe(path)
        return [replace(link, why=why)] if link else []

    def _matched(self, home: Repository, failure: Failure) -> list[Link]:
        """The one issue of this repository to point at, or two where the evidence cannot choose."""
        leads, doubt = [], 0.0
        for lead in filter(lambda lead: lead.comparison.confidence, self._leads(home, failure)):
            score, against = lead.comparison.score, self._score_against(lead, failure)
            is_rejected = self._is_called_distinct(lead.chain, failure)
            # Evidence no better than what a maintainer has rejected proves nothing.
            if is_rejected or against == score:
                doubt = max(doubt, score)
            if not is_rejected and against <= score:
                leads.append(lead)
        with self._workspace.database.read() as connection:
            leads.sort(key=lambda lead: (lead.comparison.confidence != "known", _is_dead_end(connection, home, lead)))
        if link := next(filter(None, (self._link(lead) for lead in leads if lead.comparison.score > doubt)), None):
            return [link]
        return [replace(link, confidence="related") for link in map(self._link, leads[:_MOST_LINKS]) if link]

    def _score_against(self, lead: Lead, failure: Failure) -> float:
        """How well the failure matches one that was called distinct from the lead's issue on another thread."""
        with self._workspace.database.read() as connection:
            naming = (
                it for name in lead.chain for it in corrections.naming(connection, self._repository.id, str(name))
            )
            sources = [it.source for it in naming if it.verb == "distinct" and it.thread != self._thread]
            rejected = sightings.of_sources(connection, self._repository.id, sources) if sources else []
        comparisons = (compare(failure, sighting.failure, self._rules) for sighting in rejected)
        return max((it.score for it in comparisons if it.confidence == "known"), default=-1)

    def _link(self, lead: Lead) -> Link | None:
        if (link := self._known.describe(lead.chain)) is None:
            return None
        # After a fix, another bug often reaches the same assertion.
        doubtful = lead.comparison.message_only and (link.fix is not None or link.state == "closed")
        confidence = "related" if doubtful else lead.comparison.confidence or "related"
        return replace(link, confidence=confidence, why=lead.comparison.why)

    def _chain(self, connection: Connection, reference: str, written_in: Repository) -> list[Reference]:
        return chain(connection, self._repository, read_reference(reference, written_in, self._repository))

    def _is_called_distinct(self, path: Sequence[Reference], failure: Failure) -> bool:
        """By a maintainer's last word about it on this thread."""
        names = set(map(str, path))
        last = latest([it for it in self._corrections if it.target in names and self._is_about(it, failure)])
        return last is not None and last.verb == "distinct"

    def _is_about(self, correction: Correction, failure: Failure) -> bool:
        """A lesson that names no failure is about all of them."""
        named = self._named.get(correction.source)
        if named is None or correction.details.get("whole_thread"):
            return True
        if signature(named, self._rules) == signature(failure, self._rules):
            return True
        return compare(named, failure, self._rules).confidence == "known"


def _is_taught(example: Sighting, comparison: Comparison) -> bool:
    return example.source.startswith("lesson:") and comparison.confidence == "known"


def _is_dead_end(connection: Connection, home: Repository, lead: Lead) -> bool:
    """Closed as a duplicate, and nobody said of what."""
    issue = len(lead.chain) == 1 and issues.get(connection, home.id, lead.chain[0].number or 0)
    return bool(issue and issue.state_reason == "duplicate")
