"""Takes over the jobs of a worker that died. A worker is alive for as long as it holds the lock of its name."""

from __future__ import annotations

import logging
import threading
import time

from dbos import DBOS
from dbos import error as dbos_error

from bot import logs
from bot.runners.server.jobs.queue import JobQueue
from bot.store import locks
from bot.store.commits import commit_mark
from bot.store.database import OUTAGES, Connection

log = logging.getLogger(__name__)

_LOOK_SECONDS = 2.0
# A restart of the database frees every lock, and the living need a moment to take theirs again.
_GRACE_SECONDS = 4.0


def watch_peers(jobs: JobQueue, name: str, stopped: threading.Event) -> None:
    """Returns once this worker holds its lock."""
    alive = threading.Event()
    threading.Thread(target=_watch, args=(jobs, name, alive, stopped), name="peers", daemon=True).start()
    alive.wait()


def _watch(jobs: JobQueue, name: str, alive: threading.Event, stopped: threading.Event) -> None:
    while not stopped.is_set():
        try:
            with locks.session(jobs.database) as connection:
                while not locks.try_acquire(connection, name):
                    time.sleep(0.1)
                alive.set()
                _look_until_stopped(jobs, connection, name, stopped)
        except (*OUTAGES, dbos_error.DBOSException) as error:
            log.warning("cannot watch the other workers", extra={"cause": logs.first_line(error)})
            stopped.wait(1)


def _look_until_stopped(jobs: JobQueue, connection: Connection, name: str, stopped: threading.Event) -> None:
    seen: object = None
    busy: set[str] = set()
    missing_since: dict[str, float] = {}
    while not stopped.wait(_LOOK_SECONDS):
        before, seen = seen, commit_mark(connection)
        if seen != before:  # Only a commit changes who has jobs, and listing them is much of an idle worker's cost.
            busy = {row.executor_id or "" for row in jobs.running()} - {name}
        missing_since = _take_over(connection, busy, missing_since)


def _take_over(connection: Connection, busy: set[str], missing_since: dict[str, float]) -> dict[str, float]:
    """Returns since when each busy worker's lock has been free."""
    now, missing = time.monotonic(), {}
    for peer in busy:
        if not locks.try_acquire(connection, peer):
            continue
        missing[peer] = missing_since.get(peer, now)
        if now - missing[peer] >= _GRACE_SECONDS:
            log.warning("took over a dead worker", extra={"worker": peer, "jobs": len(DBOS.recover_workflows([peer]))})
        locks.release(connection, peer)
    return missing
