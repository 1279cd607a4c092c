"""Reads failures for storing, and reads the stored ones again after an upgrade or a change of frame rules."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from bot import match, parse
from bot.model.failure import Failure
from bot.model.secrets import redact_failure
from bot.registry import examples
from bot.registry.workspace import config_of
from bot.store import sightings
from bot.store.database import Database
from bot.store.repositories import Repository

_BATCH = 100


def failures_in(text: str) -> tuple[Failure, ...]:
    return tuple(map(redact_failure, parse.find_failures(text)))


def current_reading(repository: Repository) -> str:
    """Changes whenever the same excerpt could be indexed differently."""
    rules = config_of(repository).frame_rules
    digest = hashlib.sha256(repr((rules.exclude, rules.include)).encode()).hexdigest()[:8]
    return f"{parse.VERSION}.{match.VERSION}.{digest}"


def read_again(database: Database, repository: Repository, after: int) -> int | None:
    """One batch of the sightings past the id `after`. Returns where to go on, or None at the end."""
    with database.read() as connection:
        batch = sightings.page(connection, repository.id, after, _BATCH)
    failures = [_read_again(sighting.failure) for sighting in batch]
    with database.write() as connection:
        for sighting, failure in zip(batch, failures, strict=True):
            examples.reindex(connection, sighting, failure, config_of(repository).frame_rules)
    return batch[-1].id if len(batch) == _BATCH else None


def _read_again(old: Failure) -> Failure:
    """What the excerpt does not hold stays as it was, and so does a failure that no longer reads."""
    found = failures_in(old.excerpt)
    new = next((failure for failure in found if failure.tool == old.tool), next(iter(found), old))
    test, test_command = new.test or old.test, new.test_command or old.test_command
    return replace(new, test=test, test_command=test_command, line=old.line, count=old.count, excerpt=old.excerpt)
