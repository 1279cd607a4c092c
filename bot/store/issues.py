"""What we keep of every issue. One with example sightings is a known issue."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from sqlalchemy import JSON, Column, Double, Integer, Table, Text, delete, select, update

from bot.model.stored import StoredIssue
from bot.store.corrections import corrections
from bot.store.database import Connection, Readable, batches, fetch, upsert
from bot.store.schema import Words, metadata, repository_id

issues = Table(
    "issues",
    metadata,
    repository_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("title", Words, nullable=False),
    Column("author", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("state_reason", Text),
    Column("closed_by", Text),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("comments_read_at", Double, nullable=False, default=0),
    Column("fix", JSON(none_as_null=True)),
    Column("closed_at", Double),
    Column("labels", JSON, nullable=False, server_default="[]"),
    Column("closer", JSON(none_as_null=True)),
)


def get(connection: Readable, repository: int, number: int) -> StoredIssue | None:
    return numbered(connection, repository, [number]).get(number)


def numbered(connection: Readable, repository: int, numbers: Iterable[int]) -> dict[int, StoredIssue]:
    every = select(issues).where(issues.c.repository_id == repository)
    queries = (every.where(issues.c.number.in_(batch)) for batch in batches(numbers))
    return {issue.number: issue for query in queries for issue in fetch(connection, StoredIssue, query)}


def corrected(connection: Readable, repository: int, numbers: Collection[int]) -> set[int]:
    """Those of these on which a maintainer has said anything."""
    query = select(corrections.c.thread).where(corrections.c.repository_id == repository)
    return set(connection.scalars(query.where(corrections.c.thread.in_(list(numbers)))))


def describe(connection: Connection, described: Iterable[StoredIssue]) -> None:
    """Stores what GitHub says of them, and keeps what we worked out."""
    ours = ("comments_read_at", "fix")
    upsert(connection, issues, *({k: v for k, v in vars(issue).items() if k not in ours} for issue in described))


def change(connection: Connection, repository: int, number: int, **values: object) -> None:
    connection.execute(update(issues).filter_by(repository_id=repository, number=number).values(values))


def remove(connection: Connection, repository: int, number: int) -> None:
    connection.execute(delete(issues).where(issues.c.repository_id == repository, issues.c.number == number))
