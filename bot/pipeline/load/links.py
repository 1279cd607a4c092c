"""Links the failures of one thread to known issues: by what maintainers taught, by rule, and by matching."""

from __future__ import annotations

from dataclasses import replace

from bot.ci.log_rules import LOG_LINE
from bot.config import Rule
from bot.config.stored import config_of
from bot.known.duplicates import duplicate_mark, read_reference
from bot.known.linking import Lead, Taught, as_matched, best_of, sort_out
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.model.stored import Repository
from bot.pipeline.load.duplicates import chain
from bot.pipeline.load.known_issues import KnownIssues
from bot.pipeline.load.reader import Reader
from bot.snapshot import Link
from bot.store import corrections, examples, issues, repositories, sightings
from bot.store.examples import Candidate

_MOST_CANDIDATES = 5


class Linker:
    """`thread` is None for a text that belongs to no thread. An issue matches only what was reported before it."""

    def __init__(self, reader: Reader, thread: int | None = None, *, is_issue: bool = False) -> None:
        self._reader, self._store, self._own = reader, reader.store, reader.repository
        self._thread, self._itself, self._is_issue = thread, Reference(number=thread), is_issue
        self._known, self._rules = KnownIssues(reader), reader.config.frame_rules
        said = corrections.of_thread(self._store, self._own.id, thread) if thread else []
        named = sightings.of_sources(self._store, self._own.id, [it.source for it in said])
        self.taught = Taught(said, {sighting.source: sighting.failure for sighting in named}, self._rules)
        self._mark = duplicate_mark(said, issues.get(self._store, self._own.id, thread)) if said and thread else None
        self.repositories = repositories.with_upstreams(self._store, self._own)

    def links(self, failure: Failure) -> tuple[Link, ...]:
        found = [*self._taught(failure), *self._ruled(failure)]
        if not found and failure.kind != LOG_LINE:
            found = [link for repository in self.repositories for link in self._matched(repository, failure)]
        return best_of(found)

    def leads(self, repository: Repository, failure: Failure) -> list[Lead]:
        """Matches first, then near misses."""
        index_rules = config_of(repository).frame_rules
        found = examples.lookup(
            self._store, repository.id, failure, self._rules, index_rules=index_rules, accept=self._counts
        )
        leads = (self._lead(repository, it) for it in sorted(found, key=_is_taught, reverse=True)[:_MOST_CANDIDATES])
        return [lead for lead in leads if lead.chain[-1] != self._itself]

    def _lead(self, repository: Repository, candidate: Candidate) -> Lead:
        path = self._chain(candidate.sighting.example_of or "", repository)
        if not candidate.comparison.confidence:
            return Lead(path, candidate.comparison)
        issue = issues.get(self._store, repository.id, path[0].number or 0) if len(path) == 1 else None
        naming = (it for name in path for it in corrections.naming(self._store, self._own.id, str(name)))
        sources = [it.source for it in naming if it.verb == "distinct" and it.thread != self._thread]
        rejected = [it.failure for it in sightings.of_sources(self._store, self._own.id, sources)]
        return Lead(path, candidate.comparison, bool(issue and issue.state_reason == "duplicate"), rejected)

    def _counts(self, example: Sighting) -> bool:
        if example.repository_id != self._own.id or example.thread is None or self._thread is None:
            return True
        return example.thread < self._thread or not self._is_issue

    def _taught(self, failure: Failure) -> list[Link]:
        correction = self.taught.issue_of(failure) or self._mark
        return self.named(correction.target, failure) if correction and correction.target else []

    def _ruled(self, failure: Failure) -> list[Link]:
        def applies(rule: Rule) -> bool:
            return rule.applies_to_line(failure.message) if failure.kind == LOG_LINE else rule.applies(failure)

        return [
            replace(link, note=rule.note or link.note)
            for rule in filter(applies, self._reader.config.known)
            for link in self.named(rule.issue, failure, "a rule in the config names it")
        ]

    def named(self, reference: str, failure: Failure, why: str = "") -> list[Link]:
        path = self._chain(reference, self._own)
        is_excluded = path[-1] == self._itself or self.taught.is_distinct(path, failure)
        link = None if is_excluded else self._known.describe(path)
        return [replace(link, why=why)] if link else []

    def _matched(self, repository: Repository, failure: Failure) -> list[Link]:
        """The one issue of this repository to point at, or two where the evidence cannot choose."""
        sure, doubtful = sort_out(self.leads(repository, failure), failure, self.taught)
        if link := next(filter(None, map(self._link, sure)), None):
            return [link]
        return [replace(link, confidence="related") for link in map(self._link, doubtful) if link]

    def _link(self, lead: Lead) -> Link | None:
        link = self._known.describe(lead.chain)
        return link and as_matched(link, lead.comparison)

    def _chain(self, reference: str, written_in: Repository) -> list[Reference]:
        return chain(self._store, self._own, read_reference(reference, written_in, self._own))


def _is_taught(candidate: Candidate) -> bool:
    return candidate.sighting.source.startswith("lesson:") and candidate.comparison.confidence == "known"
