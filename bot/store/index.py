"""Files examples under keys, and reads a bounded sample of each key however many examples share it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Select, Table, bindparam, delete, select, union

from bot.match.keys import Key
from bot.match.ranking import Posting
from bot.model.sighting import Sighting
from bot.store.database import Connection, Readable
from bot.store.schema import metadata
from bot.store.sightings import sightings

postings = Table(
    "postings",
    metadata,
    # In this order, the oldest and the newest examples of a key lie at the two ends of one range.
    Column("repository_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("seen_at", Double, primary_key=True),
    Column("sighting_id", BigInteger, ForeignKey(sightings.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    Column("context", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)


def add(connection: Connection, filed: Iterable[tuple[Sighting, Sequence[Key]]]) -> None:
    rows = [
        {
            "repository_id": sighting.repository_id,
            "key": key.value,
            "seen_at": sighting.seen_at,
            "sighting_id": sighting.id,
            "context": key.context,
        }
        for sighting, keys in filed
        for key in keys
    ]
    if rows:
        connection.execute(postings.insert(), rows)


def remove(connection: Connection, sighting_id: int) -> None:
    connection.execute(delete(postings).where(postings.c.sighting_id == sighting_id))


def sample(connection: Readable, repository_id: int, keys: Sequence[Key], each_end: int) -> list[Posting]:
    """The oldest and the newest postings of every key, in one query."""
    values = {f"key_{number}": key.value for number, key in enumerate(keys)}
    rows = connection.execute(
        _sample_query(len(keys)), {"repository_id": repository_id, "each_end": each_end, **values}
    )
    return [Posting(**row) for row in rows.mappings()]


@cache
def _sample_query(key_count: int) -> Select[Any]:
    order = (postings.c.seen_at, postings.c.sighting_id)
    ends = [
        select(postings.c.key, postings.c.context, postings.c.sighting_id, postings.c.seen_at)
        .where(postings.c.repository_id == bindparam("repository_id"), postings.c.key == bindparam(f"key_{number}"))
        .order_by(*direction)
        .limit(bindparam("each_end"))
        .subquery()
        .select()
        for number in range(key_count)
        for direction in (order, [column.desc() for column in order])
    ]
    found = union(*ends).subquery()
    issue = select(sightings.c.example_of).where(sightings.c.id == found.c.sighting_id).scalar_subquery()
    return select(found, issue.label("example_of"))
