"""Has the threads of one process wait in line for SQLite's only write lock.

Left to itself, SQLite has each waiting writer sleep and look again, ever more rarely. Busy workers then keep the lock
among themselves, and a webhook can wait past GitHub's deadline. This sits in the driver so that DBOS waits in line too.
"""

from __future__ import annotations

import sqlite3
import threading
from typing import Any

WAIT_SECONDS = 30
BEGIN_URGENTLY = "BEGIN IMMEDIATE -- ahead of the line"
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


def connection_class() -> type[sqlite3.Connection]:
    """A class of connections that share one line."""
    return type("Connection", (_Connection,), {"line": threading.Lock(), "front": threading.Lock()})


class _Connection(sqlite3.Connection):
    line: threading.Lock  # Held by the one ordinary writer that is at the front, or next.
    front: threading.Lock
    _held: tuple[threading.Lock, ...] = ()

    def cursor(self, factory: Any = None) -> Any:
        return super().cursor(factory or _Cursor)

    def commit(self) -> None:
        super().commit()
        self.release_write_lock()

    def rollback(self) -> None:
        super().rollback()
        self.release_write_lock()

    def close(self) -> None:
        super().close()
        self.release_write_lock()

    def acquire_write_lock(self, statement: str) -> None:
        if self._held or not statement.lstrip().startswith(_WRITES):
            return
        for lock in (self.front,) if statement == BEGIN_URGENTLY else (self.line, self.front):
            if not lock.acquire(timeout=WAIT_SECONDS):
                self.release_write_lock()
                raise sqlite3.OperationalError("database is locked")
            self._held = (lock, *self._held)

    def release_write_lock(self) -> None:
        held, self._held = self._held, ()
        for lock in held:
            lock.release()


class _Cursor(sqlite3.Cursor):
    connection: _Connection

    def execute(self, statement: str, parameters: Any = (), /) -> Any:
        return self._with_write_lock(super().execute, statement, parameters)

    def executemany(self, statement: str, parameters: Any, /) -> Any:
        return self._with_write_lock(super().executemany, statement, parameters)

    def _with_write_lock(self, run: Any, statement: str, parameters: Any) -> Any:
        self.connection.acquire_write_lock(statement)
        try:
            return run(statement, parameters)
        finally:
            if not self.connection.in_transaction:
                self.connection.release_write_lock()
