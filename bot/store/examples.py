"""Records what each text shows, and finds the known issues that a failure repeats."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.match import Comparison, signature
from bot.match.description import Description
from bot.match.lookup import Example, Posting, filing_keys, look_up
from bot.match.model import fitted_model
from bot.match.ranking import candidates, judge, rank
from bot.match.report import Bug, Report
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.sighting import Sighting
from bot.store import index
from bot.store import sightings as store
from bot.store.database import Connection, Readable


@dataclass(frozen=True, slots=True)
class Candidate:
    sighting: Sighting
    comparison: Comparison


def record(
    connection: Connection, repository_id: int, source: str, sightings: Sequence[Sighting], rules: FrameRules
) -> bool:
    """Makes these the sightings of `source`, and indexes the examples among them. True if anything changed."""
    wanted = [replace(sighting, repository_id=repository_id, source=source, id=0) for sighting in sightings]
    signatures = [signature(sighting.failure, rules) for sighting in wanted]
    store.lock_source(connection, repository_id, source)
    if store.signatures_of(connection, repository_id, source) == signatures and (
        not wanted or [replace(stored, id=0) for stored in store.of_source(connection, repository_id, source)] == wanted
    ):
        return False
    store.remove(connection, repository_id, [source], None)
    ids = store.add(connection, list(zip(wanted, signatures, strict=True)))
    stored = (replace(sighting, id=given) for sighting, given in zip(wanted, ids, strict=True))
    index.add(
        connection,
        ((example, filing_keys(example.failure, Description(), rules)) for example in stored if example.example_of),
    )
    return True


def forget(
    connection: Connection, repository_id: int, *, sources: Collection[str] | None = None, thread: int | None = None
) -> None:
    """With neither `sources` nor `thread`, forgets the whole repository."""
    store.remove(connection, repository_id, sources, thread)


def reindex(connection: Connection, sighting: Sighting, failure: Failure, rules: FrameRules) -> None:
    """Replaces a stored sighting's failure after a better reading, or files it again under new rules."""
    if stored := store.set_failure(connection, sighting.id, failure, signature(failure, rules)):
        index.remove(connection, stored.id)
        if stored.example_of:
            index.add(connection, [(stored, filing_keys(failure, Description(), rules))])


def lookup(
    connection: Readable,
    repository_id: int,
    failure: Failure,
    rules: FrameRules,
    *,
    index_rules: FrameRules | None = None,
    accept: Callable[[Sighting], bool] | None = None,
) -> list[Candidate]:
    """One candidate for each known issue: known before related, the first report first, then near misses.

    `index_rules` are those that the repository was indexed with, where it is another's upstream.
    """
    stored = StoredIndex(connection, repository_id)
    found = look_up(Report(failure), stored, rules if index_rules is None else index_rules)
    accepted = [it for it in found.examples if not accept or accept(stored.loaded[it[0].id])]
    found = replace(found, examples=accepted, here=[bug for _, bug in accepted if bug in found.here])
    return [
        Candidate(
            stored.loaded[it.candidate.example.id],
            Comparison(it.confidence, it.score, it.why, it.candidate.message_only),
        )
        for it in rank((judge(it, fitted_model()) for it in candidates(Report(failure), found, rules)), rules)
    ]


@dataclass(frozen=True)
class StoredIndex:
    """A repository's examples, as the matcher asks for them."""

    connection: Readable
    repository_id: int
    until: float = math.inf
    loaded: dict[int, Sighting] = field(default_factory=dict)

    def newest(self, keys: Collection[int], limit: int) -> Sequence[Posting]:
        return index.newest(self.connection, self.repository_id, keys, limit, self.until)

    def counts(self, keys: Collection[int], limit: int) -> Mapping[int, int]:
        return index.counts(self.connection, self.repository_id, keys, limit, self.until)

    def bugs(self, issues: Collection[str]) -> Mapping[str, Bug]:
        return {issue: Bug(issue) for issue in issues}

    def examples(self, ids: Collection[int]) -> Sequence[Example]:
        self.loaded.update({it.id: it for it in store.by_ids(self.connection, ids)})
        return [
            Example(it.id, it.example_of or "", it.failure, Description(), it.seen_at)
            for it in map(self.loaded.get, ids)
            if it
        ]
