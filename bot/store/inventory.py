"""Which issues are known and what links to them, for the operator's commands."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import select

from bot.store.database import Connection
from bot.store.repositories import repositories
from bot.store.sightings import sightings
from bot.store.threads import links


def exemplified(connection: Connection, repository: int) -> set[str]:
    """The issues that have an example."""
    query = select(sightings.c.example_of).distinct().where(sightings.c.repository_id == repository)
    return set(filter(None, connection.scalars(query)))


def linked_from(connection: Connection, home: int, issues: Collection[str]) -> list[str]:
    """The threads that the bot has linked to any of these issues, as "owner/repo#12"."""
    query = (
        select(repositories.c.name, links.c.thread)
        .join(repositories, repositories.c.id == links.c.repository_id)
        .where(links.c.home_id == home, links.c.issue.in_(issues))
    )
    return [f"{name}#{thread}" for name, thread in sorted(set(map(tuple, connection.execute(query))))]
