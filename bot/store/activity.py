"""Tells the threads that are open from those that are over, and forgets those that ended long ago."""

from __future__ import annotations

from collections.abc import Iterable

from sqlalchemy import ColumnElement, delete, exists, select, tuple_

from bot.model.stored import Address
from bot.store.checks import pulls
from bot.store.database import Connection, Readable, batches
from bot.store.issues import issues
from bot.store.threads import links, threads


def still_open(connection: Readable, addresses: Iterable[Address]) -> list[Address]:
    """Only these are worth a look for the sake of another thread's news."""
    address = tuple_(threads.c.repository_id, threads.c.number)
    queries = (select(*address.clauses).where(address.in_(batch), _is_open()) for batch in batches(addresses))
    return [(repository, number) for query in queries for repository, number in connection.execute(query)]


def prune(connection: Connection, before: float) -> None:
    """A thread that comes to life again finds its reply by the marker."""
    old = select(threads.c.repository_id, threads.c.number).where(threads.c.seen_at < before, ~_is_open())
    for table, number in ((links, links.c.thread), (threads, threads.c.number)):
        connection.execute(delete(table).where(tuple_(table.c.repository_id, number).in_(old.correlate(None))))
    looked_at = exists().where(threads.c.repository_id == pulls.c.repository_id, threads.c.number == pulls.c.number)
    connection.execute(delete(pulls).where(~pulls.c.is_open, ~looked_at))


def _is_open() -> ColumnElement[bool]:
    issue, pull = (
        exists().where(table.c.repository_id == threads.c.repository_id, table.c.number == threads.c.number)
        for table in (issues, pulls)
    )
    return issue.where(issues.c.state == "open") | pull.where(pulls.c.is_open)
