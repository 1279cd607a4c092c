"""Records what each text shows, and finds the known issues that a failure repeats."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from bot.match import signature
from bot.match.keys import keys_of
from bot.match.ranking import Candidate, common_among, most_promising, rank
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.sighting import Sighting
from bot.store import index
from bot.store import sightings as store
from bot.store.database import Connection, Readable

__all__ = ["Candidate", "forget", "lookup", "record", "reindex"]

# The oldest examples of a key hold the first report, and the newest the issue that is still open.
_EACH_END = 6
_COMPARED = 24
# If a caller turns down most of what was found, the sample is widened by these factors before giving up.
_WIDENINGS = (1, 8, 64)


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
    index.add(connection, ((example, keys_of(example.failure, rules)) for example in stored if example.example_of))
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
            index.add(connection, [(stored, keys_of(failure, rules))])


def lookup(
    connection: Readable,
    repository_id: int,
    failure: Failure,
    rules: FrameRules,
    *,
    index_rules: FrameRules | None = None,
    accept: Callable[[Sighting], bool] | None = None,
) -> list[Candidate]:
    """One candidate for each known issue: known before related, the first report first, then a few near misses.

    `index_rules` are those that the repository was indexed with, where it is another's upstream.
    """
    keys = keys_of(failure, rules if index_rules is None else index_rules)
    if not keys:
        return []
    for widening in _WIDENINGS:
        postings = index.sample(connection, repository_id, keys, _EACH_END * widening)
        promising = most_promising(postings)
        found = {sighting.id: sighting for sighting in store.by_ids(connection, promising[: _COMPARED * widening])}
        examples = [found[number] for number in promising if number in found and (not accept or accept(found[number]))]
        if len(found) - len(examples) < _EACH_END * widening or len(examples) >= _COMPARED:
            break
    # What the caller turned down, such as the failure's own thread, teaches nothing either.
    refused = found.keys() - {example.id for example in examples}
    sampled = [posting for posting in postings if posting.sighting_id not in refused]
    return rank(failure, examples[:_COMPARED], rules, common_among(keys, sampled))
