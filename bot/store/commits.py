"""Tells whether any process has committed a change, for far less than a query on a table costs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.store.database import Connection, Database


def commit_mark(connection: Connection) -> object:
    """Differs after each commit of another connection. On PostgreSQL, a commit in any database counts."""
    is_postgres = connection.dialect.name == "postgresql"
    query = "SELECT txid_current_snapshot()::text" if is_postgres else "PRAGMA data_version"
    return connection.exec_driver_sql(query).scalar()


@contextmanager
def commit_counter(database: Database) -> Iterator[Callable[[], object]]:
    """Gives `commit_mark` on a connection of its own."""
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # SQLite's count leaves out a connection's own commits, so this one must make none.
        yield lambda: commit_mark(connection)
