"""Comments with `/triage` commands in them, from their delivery until they have been carried out."""

from __future__ import annotations

from dataclasses import dataclass

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text, delete, func, select, update

from bot.store.database import Connection, fetch, insert
from bot.store.schema import metadata, repository_id

orders = Table(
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
class Order:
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


def add(connection: Connection, order: Order) -> None:
    connection.execute(insert(connection, orders).values(vars(order)).on_conflict_do_nothing())


def waiting(connection: Connection, repository: int, thread: int) -> list[Order]:
    query = select(orders).where(
        orders.c.repository_id == repository, orders.c.thread == thread, orders.c.outcome.is_(None)
    )
    return fetch(connection, Order, query.order_by(orders.c.given_at, orders.c.comment_id))


def finish(connection: Connection, order: Order, outcome: str) -> None:
    this = (orders.c.repository_id == order.repository_id) & (orders.c.key == order.key)
    connection.execute(update(orders).where(this).values(outcome=outcome))


def refusals(connection: Connection, repository: int, actor: str, since: float) -> int:
    query = select(func.count()).where(
        orders.c.repository_id == repository,
        orders.c.actor == actor,
        orders.c.outcome == "refused",
        orders.c.given_at >= since,
    )
    return connection.execute(query).scalar_one()


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(orders).where(orders.c.given_at < before))
