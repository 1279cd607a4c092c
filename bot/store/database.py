"""Opens the database. SQLite and PostgreSQL differ here, and nowhere else in the store."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, StaticPool, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite

from bot.store.schema import metadata

__all__ = ["Connection", "Database", "insert", "upsert"]


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @classmethod
    def in_memory(cls) -> Database:
        """An empty database that lasts as long as this object. For one thread at a time."""
        engine = create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
        event.listen(engine, "connect", _tune_sqlite)
        metadata.create_all(engine)
        return cls(engine)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Never call GitHub inside it: on SQLite it holds the only write lock."""
        with self.engine.begin() as connection:
            yield connection


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def upsert(connection: Connection, table: Table, *rows: Mapping[str, Any]) -> None:
    """Inserts each row, or sets the given columns of the row that has its primary key."""
    if not rows:
        return
    statement, key = insert(connection, table), [column.name for column in table.primary_key]
    changes = {name: statement.excluded[name] for name in rows[0] if name not in key}
    if changes:
        connection.execute(statement.on_conflict_do_update(index_elements=key, set_=changes), rows)
    else:
        connection.execute(statement.on_conflict_do_nothing(), rows)
