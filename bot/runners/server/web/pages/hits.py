"""Counts how often known issues were hit: once for each issue, pull request or commit that showed the failure."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from cachetools import TTLCache, cached

from bot.model.reference import Reference
from bot.pipeline.load.duplicates import kept_issues
from bot.pipeline.load.links import Linker
from bot.pipeline.load.reader import Reader
from bot.store import report_queries, sightings
from bot.store.report_queries import Run

WEEKS = 12
_WEEK = 7 * 86_400
_MOST_MATCHED = 100  # Distinct failures in CI, the most frequent first.


@dataclass(frozen=True)
class Hit:
    place: Reference
    at: float
    how: str


@dataclass(frozen=True)
class CiFailure:
    runs: list[Run]  # Newest first.
    issues: tuple[Reference, ...]  # Those that the bot knows it as.


class Tally:
    """One repository's hits, for one page. A duplicate's go to the issue that maintainers kept."""

    def __init__(self, reader: Reader) -> None:
        self._store, self._reader, self._repository = reader.store, reader, reader.repository

    @cached_property
    def known(self) -> set[int]:
        references = report_queries.with_examples(self._store, self._repository.id)
        return self.without_duplicates({int(it[1:]) for it in references if it.startswith("#")}) & self._stored

    def without_duplicates(self, numbers: set[int]) -> set[int]:
        """Each duplicate gives way to the issue that was kept."""
        duplicates = numbers.intersection(self._kept)
        return (numbers - duplicates) | {self._kept[number] for number in duplicates}

    def kept(self, number: int) -> int:
        return self._kept.get(number, number)

    def family(self, number: int) -> list[int]:
        """The issue, then its duplicates."""
        return [number, *sorted(it for it, kept in self._kept.items() if kept == number != it)]

    def recent(self) -> dict[int, list[Hit]]:
        return self._hits(time.time() - WEEKS * _WEEK, None)

    def ever(self, number: int) -> list[Hit]:
        """Newest first."""
        return sorted(self._hits(0, self.family(number)).get(number, []), key=lambda hit: -hit.at)

    @cached_property
    def in_ci(self) -> list[CiFailure]:
        """The most frequent first."""
        by_signature = defaultdict(list)
        for run in report_queries.runs(self._store, self._repository.id):
            by_signature[run.signature].append(run)
        frequent = sorted(by_signature.values(), key=len, reverse=True)[:_MOST_MATCHED]
        return [CiFailure(runs, _known_as(self._reader, runs[0])) for runs in frequent]

    @cached_property
    def _stored(self) -> set[int]:
        return report_queries.numbers(self._store, self._repository.id)

    @cached_property
    def _kept(self) -> dict[int, int]:
        kept = kept_issues(self._store, self._repository).items()
        return {n: it.number for n, it in kept if it.number and not it.repository and it.number in self._stored}

    def _hits(self, since: float, among: Collection[int] | None) -> dict[int, list[Hit]]:
        found: dict[int, dict[Reference, Hit]] = defaultdict(dict)
        for number, hit in self._every_hit(since, among):
            found[self.kept(number)].setdefault(hit.place, hit)
        return {number: list(hits.values()) for number, hits in found.items()}

    def _every_hit(self, since: float, among: Collection[int] | None) -> Iterator[tuple[int, Hit]]:
        """Where one place counts in several ways, the first is the one to show."""
        store, repository = self._store, self._repository
        for number, at in report_queries.opened(store, repository.id, since, among).items():
            yield (
                number,
                Hit(Reference(number=number), at, "The issue itself" if self.kept(number) == number else "Duplicate"),
            )
        for link in report_queries.linked(store, repository.id, since, among):
            place = Reference(link.repository, link.thread).seen_from(repository.name)
            yield int(link.issue[1:]), Hit(place, link.at, "Recognised by the bot")
        for failure in self.in_ci:
            numbers = [issue.number for issue in failure.issues if issue.number and not issue.repository]
            yield from ((number, hit_of(run)) for number in numbers for run in failure.runs if run.at >= since)


def hit_of(run: Run) -> Hit:
    return Hit(Reference(number=run.pull) if run.pull else Reference(commit=run.sha[:12]), run.at, "Failed in CI")


def weekly(hits: Iterable[Hit]) -> list[int]:
    """Oldest week first."""
    now, counts = time.time(), [0] * WEEKS
    for hit in hits:
        if (age := max(0, int((now - hit.at) // _WEEK))) < WEEKS:
            counts[-1 - age] += 1
    return counts


@cached(TTLCache(10_000, 60), key=lambda reader, run: (reader.repository.id, run.signature), lock=threading.Lock())
def _known_as(reader: Reader, run: Run) -> tuple[Reference, ...]:
    """Asks the bot's own matching, which is too slow to repeat for every visitor."""
    seen = sightings.by_ids(reader.store, [run.sighting_id])
    linker = Linker(reader)
    return tuple(link.reference for it in seen for link in linker.links(it.failure) if link.is_known)
