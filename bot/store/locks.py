"""Locks that end with their process, however it dies: PostgreSQL's advisory locks, and a file's beside SQLite."""

from __future__ import annotations

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import func, select

from bot.store.database import Connection, Database


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"dejacrash:{name}".encode()).digest()[:8], signed=True)


@contextmanager
def session(database: Database) -> Iterator[Connection]:
    """A connection for locks. It never goes back to the pool, where they would live on."""
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()
        # A host that loses power closes no connection: have the server notice within a minute.
        for setting, value in (("idle", "30"), ("interval", "10"), ("count", "3")):
            connection.execute(select(func.set_config(f"tcp_keepalives_{setting}", value, False)))
        yield connection


def try_acquire(connection: Connection, name: str) -> bool:
    return bool(connection.scalar(select(func.pg_try_advisory_lock(_key(name)))))


def release(connection: Connection, name: str) -> None:
    connection.execute(select(func.pg_advisory_unlock(_key(name))))


def try_lock_beside(database: Database, name: str) -> IO[bytes] | None:
    """For SQLite. The lock is held until the returned file is closed."""
    path = Path(database.engine.url.database or "").resolve()
    # A file of its own: closing any descriptor of the database would drop SQLite's locks on it.
    file = path.with_name(f"{path.name}-{name}").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def hold_for_transaction(connection: Connection, name: str) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_key(name))))
