"""Follows maintainers' duplicate verdicts to the issue that they kept."""

from __future__ import annotations

from bot.model.correction import Correction, latest
from bot.model.reference import Reference, parse_reference
from bot.registry.homes import stored_home
from bot.store import corrections, issues
from bot.store.database import Connection
from bot.store.repositories import Repository

_LONGEST_CHAIN = 10


def read_reference(text: str, written_in: Repository, viewer: Repository) -> Reference:
    """A stored reference, as `viewer` would write it."""
    reference = parse_reference(text, written_in.origin) or Reference(url=text)
    return reference.within(written_in.name).seen_from(viewer.name)


def chain(connection: Connection, viewer: Repository, start: Reference) -> list[Reference]:
    """From `start` to the kept issue. A cycle keeps its oldest member."""
    path = [start]
    while len(path) < _LONGEST_CHAIN and (original := _original_of(connection, viewer, path[-1])):
        if original in path:
            oldest = min(path[path.index(original) :], key=lambda reference: reference.number or 0)
            return path[: path.index(oldest) + 1]
        path.append(original)
    return path


def verdict_on(connection: Connection, home: Repository, number: int) -> Correction | None:
    """The lesson that makes this issue a duplicate, unless it has since been reopened or called distinct."""
    taught = corrections.of_thread(connection, home.id, number)
    verdict = latest([it for it in taught if it.merges_thread])
    if verdict is None or latest([it for it in taught if it.target == verdict.target]) != verdict:
        return None
    issue = issues.get(connection, home.id, number)
    return None if issue and issue.state_reason == "reopened" else verdict


def _original_of(connection: Connection, viewer: Repository, reference: Reference) -> Reference | None:
    home = stored_home(connection, viewer, reference)
    verdict = home and reference.number and verdict_on(connection, home, reference.number)
    return read_reference(verdict.target, home, viewer) if home and verdict and verdict.target else None
