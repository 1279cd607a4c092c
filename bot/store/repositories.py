"""Repositories: those that the App is installed on, and the public ones that they follow or link to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Table, Text, delete, func, or_, select, update

from bot.store.database import Connection, fetch, first, insert, upsert
from bot.store.schema import Words, metadata, repository_id

repositories = Table(
    "repositories",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("html_url", Text, nullable=False),
    Column("default_branch", Text, nullable=False),
    Column("installation", BigInteger, index=True),
    Column("first_heard_at", Double),
    Column("config", Words),
    Column("config_error", Words),
    Column("config_revision", Text),
    Column("cursors", JSON, nullable=False, default=dict),
    Column("history_read", Boolean, nullable=False, default=False),
    Column("reading", Text),
)
Index("ix_repositories_name", func.lower(repositories.c.name))

upstreams = Table(
    "upstreams",
    metadata,
    repository_id(),
    repository_id("upstream_id"),
    Column("submodule", Words),
    Index(None, "upstream_id"),
)


@dataclass(frozen=True)
class Repository:
    id: int
    name: str
    private: bool
    html_url: str
    default_branch: str
    installation: int | None = None
    first_heard_at: float | None = None
    config: str | None = None  # The last good file; empty where there is no file.
    config_error: str | None = None  # What is wrong with the current file.
    config_revision: str | None = None  # None until the file has been looked for.
    cursors: dict[str, Any] = field(default_factory=dict)  # How far each listing of its history has been read.
    history_read: bool = False
    reading: str | None = None  # The versions and frame rules that its sightings were last read with.

    @property
    def origin(self) -> str:
        """The web address of its GitHub instance."""
        return self.html_url.rsplit("/", 2)[0]


@dataclass(frozen=True)
class Upstream:
    repository: Repository
    submodule: str | None  # Its path in the follower.


def get(connection: Connection, repository: int) -> Repository | None:
    return first(connection, Repository, select(repositories).where(repositories.c.id == repository))


def named(connection: Connection, name: str) -> Repository | None:
    return first(connection, Repository, select(repositories).where(func.lower(repositories.c.name) == name.lower()))


def every(connection: Connection) -> list[Repository]:
    return fetch(connection, Repository, select(repositories).order_by(repositories.c.name))


def of_installation(connection: Connection, installation: int) -> list[Repository]:
    return fetch(connection, Repository, select(repositories).where(repositories.c.installation == installation))


def installations(connection: Connection) -> set[int]:
    query = select(repositories.c.installation).where(repositories.c.installation.is_not(None)).distinct()
    return set(connection.scalars(query))


def describe(connection: Connection, repository: Repository) -> Repository:
    """Stores what GitHub says of it, and returns it with everything else that we hold."""
    facts = ("id", "name", "private", "html_url", "default_branch")
    upsert(connection, repositories, {fact: getattr(repository, fact) for fact in facts})
    return get(connection, repository.id) or repository


def change(connection: Connection, repository: int, **values: object) -> None:
    connection.execute(update(repositories).where(repositories.c.id == repository).values(values))


def heard_of(connection: Connection, repository: int, at: float) -> None:
    earlier = or_(repositories.c.first_heard_at.is_(None), repositories.c.first_heard_at > at)
    connection.execute(update(repositories).where(repositories.c.id == repository, earlier).values(first_heard_at=at))


def remove(connection: Connection, repository: int) -> None:
    connection.execute(delete(repositories).where(repositories.c.id == repository))


def follow(connection: Connection, repository: int, submodules: Mapping[int, str | None]) -> None:
    """Replaces its upstreams. `submodules` maps each one's id to its path, if it has one."""
    connection.execute(delete(upstreams).where(upstreams.c.repository_id == repository))
    for upstream, path in submodules.items():
        row = {"repository_id": repository, "upstream_id": upstream, "submodule": path}
        connection.execute(insert(connection, upstreams).values(row).on_conflict_do_nothing())


def upstreams_of(connection: Connection, repository: int) -> list[Upstream]:
    """The public ones: a private repository's issues show nowhere else."""
    query = (
        select(repositories, upstreams.c.submodule)
        .join(upstreams, upstreams.c.upstream_id == repositories.c.id)
        .where(upstreams.c.repository_id == repository, ~repositories.c.private)
        .order_by(repositories.c.name)
    )
    return fetch(connection, lambda submodule, **row: Upstream(Repository(**row), submodule), query)


def followers_of(connection: Connection, upstream: int) -> list[Repository]:
    query = select(repositories).join(upstreams, upstreams.c.repository_id == repositories.c.id)
    return fetch(connection, Repository, query.where(upstreams.c.upstream_id == upstream).order_by(repositories.c.id))


def followed(connection: Connection) -> set[int]:
    return set(connection.scalars(select(upstreams.c.upstream_id).distinct()))
