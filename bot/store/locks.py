"""Locks that end with their process, however it dies: PostgreSQL's advisory locks, and a file's beside SQLite."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select

from bot.store.database import Connection, Database


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"dejacrash:{name}".encode()).digest()[:8], signed=True)


@contextmanager
def session(database: Database) -> Iterator[Connection]:
    """A connection for locks. It never goes back to the pool, where they would live on."""
    with database.detached() as connection:
        # A host that loses power closes no connection: have the server notice within a minute.
        for setting, value in (("idle", "30"), ("interval", "10"), ("count", "3")):
            connection.execute(select(func.set_config(f"tcp_keepalives_{setting}", value, False)))
        yield connection


def try_acquire(connection: Connection, name: str) -> bool:
    return bool(connection.scalar(select(func.pg_try_advisory_lock(_key(name)))))


def release(connection: Connection, name: str) -> None:
    connection.execute(select(func.pg_advisory_unlock(_key(name))))


def try_lock_beside(database: Database, name: str) -> sqlite3.Connection | None:
    """For SQLite: locks an empty database of its own, as SQLite can on every platform, until the result is closed."""
    path = Path(database.engine.url.database or "").resolve()
    lock = sqlite3.connect(path.with_name(f"{path.name}-{name}"), timeout=0, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return lock


def hold_for_transaction(connection: Connection, name: str) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_key(name))))
