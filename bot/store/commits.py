"""Tells whether any process has committed a change, for far less than a query on a table costs."""

from __future__ import annotations

from bot.store.database import Connection


def commit_mark(connection: Connection) -> object:
    """Differs after each commit of another connection. On PostgreSQL, a commit in any database counts."""
    is_postgres = connection.dialect.name == "postgresql"
    query = "SELECT txid_current_snapshot()::text" if is_postgres else "PRAGMA data_version"
    return connection.exec_driver_sql(query).scalar()
