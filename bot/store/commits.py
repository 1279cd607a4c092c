"""Tells whether any process has committed a change, for far less than a query on a table costs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.store.database import Database


@contextmanager
def commit_counter(database: Database) -> Iterator[Callable[[], object]]:
    """Gives a function whose value differs after each commit. On PostgreSQL, a commit in any database counts."""
    query = "SELECT txid_current_snapshot()::text" if database.is_shared else "PRAGMA data_version"
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # SQLite's count leaves out a connection's own commits, so this one must make none.
        yield lambda: connection.exec_driver_sql(query).scalar()
