"""What we keep of every issue. One with example sightings is a known issue."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import JSON, Column, Double, Integer, Table, Text, delete, select, update

from bot.store.database import Connection, fetch, upsert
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
)


@dataclass(frozen=True)
class StoredIssue:
    repository_id: int
    number: int
    title: str
    author: str
    state: str
    state_reason: str | None
    closed_by: str | None
    created_at: float
    updated_at: float
    comments_read_at: float = 0  # Its `updated_at` when all its comments were last read at once.
    fix: dict[str, Any] | None = None  # The last one found: see bot.model.fix.


def get(connection: Connection, repository: int, number: int) -> StoredIssue | None:
    return numbered(connection, repository, [number]).get(number)


def numbered(connection: Connection, repository: int, numbers: Collection[int]) -> dict[int, StoredIssue]:
    query = select(issues).where(issues.c.repository_id == repository, issues.c.number.in_(numbers))
    return {issue.number: issue for issue in fetch(connection, StoredIssue, query)}


def describe(connection: Connection, described: Iterable[StoredIssue]) -> None:
    """Stores what GitHub says of them, and keeps what we worked out."""
    ours = ("comments_read_at", "fix")
    upsert(connection, issues, *({k: v for k, v in vars(issue).items() if k not in ours} for issue in described))


def change(connection: Connection, repository: int, number: int, **values: object) -> None:
    connection.execute(
        update(issues).where(issues.c.repository_id == repository, issues.c.number == number).values(values)
    )


def remove(connection: Connection, repository: int, number: int) -> None:
    connection.execute(delete(issues).where(issues.c.repository_id == repository, issues.c.number == number))
