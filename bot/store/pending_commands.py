"""Comments with `/triage` commands in them, from their delivery until they have been carried out."""

from __future__ import annotations

from dataclasses import dataclass

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text, delete, func, select, update

from bot.store.database import Connection, fetch, insert
from bot.store.schema import metadata, repository_id

pending_commands = Table(
    "orders",
    metadata,
    repository_id(),
    Column("key", Text, primary_key=True),
    Column("thread", Integer, nullable=False),
    Column("source", Text, nullable=False),
    Column("comment_id", BigInteger, nullable=False),
    Column("actor", Text, nullable=False),
    Column("given_at", Double, nullable=False),
    Column("digests", JSON, nullable=False),
    Column("outcome", Text),
    Index(None, "repository_id", "thread"),
)


@dataclass(frozen=True)
class PendingCommand:
    """The commands that one person gave by writing or editing one comment."""

    repository_id: int
    key: str  # The same for every delivery of that one act.
    thread: int
    source: str  # "comment", "review-comment" or "review".
    comment_id: int
    actor: str
    given_at: float
    digests: list[str]  # Of those commands. Whatever else the comment says by now is not this person's order.
    outcome: str | None = None  # "done" or "refused".


def add(connection: Connection, order: PendingCommand) -> None:
    connection.execute(insert(connection, pending_commands).values(vars(order)).on_conflict_do_nothing())


def waiting(connection: Connection, repository: int, thread: int) -> list[PendingCommand]:
    query = select(pending_commands).where(
        pending_commands.c.repository_id == repository,
        pending_commands.c.thread == thread,
        pending_commands.c.outcome.is_(None),
    )
    return fetch(connection, PendingCommand, query.order_by(pending_commands.c.given_at, pending_commands.c.comment_id))


def finish(connection: Connection, order: PendingCommand, outcome: str) -> None:
    this = (pending_commands.c.repository_id == order.repository_id) & (pending_commands.c.key == order.key)
    connection.execute(update(pending_commands).where(this).values(outcome=outcome))


def refusals(connection: Connection, repository: int, actor: str, since: float) -> int:
    query = select(func.count()).where(
        pending_commands.c.repository_id == repository,
        pending_commands.c.actor == actor,
        pending_commands.c.outcome == "refused",
        pending_commands.c.given_at >= since,
    )
    return connection.execute(query).scalar_one()


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(pending_commands).where(pending_commands.c.given_at < before))
