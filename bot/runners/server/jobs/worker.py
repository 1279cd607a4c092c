"""Takes jobs from the queues and runs them on DBOS's threads."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import Context
from typing import Any

import click
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from dbos import error as dbos_error

from bot import logs
from bot.runners.server.jobs.attempts import attempt
from bot.runners.server.jobs.job import Job, Queue
from bot.runners.server.jobs.peers import watch_peers
from bot.runners.server.jobs.queue import APPLICATION, VERSION, WORKFLOW, JobQueue
from bot.store import locks
from bot.store.database import OUTAGES

log = logging.getLogger(__name__)

_QUEUES: dict[Queue, dict[str, Any]] = {
    Queue.EVENTS: {"worker_concurrency": 8, "partition_worker_concurrency": 4, "polling_interval_sec": 0.1},
    Queue.THREADS: {"worker_concurrency": 8, "partition_concurrency": 1, "polling_interval_sec": 0.1},
    Queue.LOGS: {"worker_concurrency": 6, "partition_worker_concurrency": 3, "polling_interval_sec": 0.2},
    Queue.BACKGROUND: {"worker_concurrency": 2, "partition_concurrency": 1, "polling_interval_sec": 0.2},
}
_FEEDS = {Queue.EVENTS: (Queue.THREADS, Queue.LOGS), Queue.LOGS: (Queue.THREADS,)}
# A thread that comes back from a socket or the database waits this long for one that computes. The default is 5 ms.
_SWITCH_SECONDS = 0.0005
_DRAIN_SECONDS = 25  # Most supervisors kill a process 30 s after SIGTERM.
_MOST_INTERRUPTIONS = 10  # A job that has seen so many workers die is probably what kills them.


class SecondWorkerError(click.ClickException):
    def __init__(self) -> None:
        super().__init__(
            "Another worker is using this SQLite database, and two would run the same jobs: "
            "stop it, run `dejacrash serve --no-worker` beside it, or move to PostgreSQL."
        )


class Worker:
    """One per process. `periods` gives the seconds between two runs of each periodic kind of job."""

    def __init__(self, jobs: JobQueue, run: Callable[[Job], None], periods: Mapping[str, float]) -> None:
        self._jobs, self._run, self._periods = jobs, run, periods
        self._stopping, self._stopped = threading.Event(), threading.Event()
        # On SQLite there is one worker, which finds its own unfinished jobs again by its name.
        self._name = f"{os.getpid()}-{uuid.uuid4().hex[:12]}" if jobs.database.is_shared else "local"
        self._running = False
        self._at_work: set[int] = set()  # The threads that are in a job.

    def start(self) -> None:
        database = self._jobs.database
        if not database.is_shared:
            self._sole_right = locks.try_lock_beside(database, "worker")
            if self._sole_right is None:
                raise SecondWorkerError
        config = DBOSConfig(
            name=APPLICATION,
            system_database_url=database.engine.url.render_as_string(hide_password=False),
            system_database_engine=database.engine,
            application_version=VERSION,
            executor_id=self._name,
            serializer=DBOSPortableJSONSerializer(),
            run_migrations=False,
            log_level="WARNING",
        )
        sys.setswitchinterval(_SWITCH_SECONDS)
        DBOS(config=config)
        DBOS.workflow(name=WORKFLOW, max_recovery_attempts=_MOST_INTERRUPTIONS)(lambda stored: self._work(stored))
        if database.is_shared:
            watch_peers(self._jobs, self._name, self._stopped)
        # Registered before the launch, the queues are served at once, not after DBOS's next look for new ones.
        for queue, limits in _QUEUES.items():
            self._jobs.register(queue, limits)
        DBOS.launch()
        self._running = True
        self._add_periodic_jobs(at_start=True)
        self._jobs.park_abandoned()
        threading.Thread(target=self._repeat_periodic_jobs, name="periodic", daemon=True).start()
        log.info("worker started", extra={"worker": self._name})

    def wake(self, *queues: Queue) -> None:
        """Spares a job that was just stored the wait for the next poll."""
        if self._running:
            with suppress(dbos_error.DBOSException):
                for queue in queues:
                    DBOS.wake_queue(queue)

    def stop(self) -> None:
        """Takes no more jobs, and lets the running ones finish."""
        self._stopping.set()
        if self._running:
            self._running = False
            log.info("worker draining", extra={"worker": self._name, "jobs": len(self._at_work)})
            DBOS.destroy(workflow_completion_timeout_sec=_DRAIN_SECONDS)
            log.info("worker stopped", extra={"worker": self._name, "unfinished": len(self._at_work)})
            if self._at_work:
                # A thread cannot be stopped, and must not go on writing once its job is another worker's.
                os._exit(0)
        self._stopped.set()

    def _work(self, stored: dict[str, Any]) -> None:
        self._at_work.add(threading.get_ident())
        try:
            # A job may always run again from its start, so it needs no checkpoints. Outside DBOS's context it has none.
            Context().run(attempt, Job(**stored), self._run, self._jobs.database, self._jobs)
        finally:
            self._at_work.discard(threading.get_ident())
        self.wake(*_FEEDS.get(stored["queue"], ()))

    def _repeat_periodic_jobs(self) -> None:
        while not self._stopping.wait(60):
            try:
                self._add_periodic_jobs(at_start=False)
                self._jobs.park_abandoned()
            except OUTAGES as error:
                log.warning("waiting for the database", extra={"cause": logs.first_line(error)})

    def _add_periodic_jobs(self, *, at_start: bool) -> None:
        """Every worker adds the same key for one period, so the job runs once. A start repeats the frequent ones."""
        with self._jobs.database.write() as connection:
            for kind, seconds in self._periods.items():
                job = Job(kind, Queue.BACKGROUND, kind, recurs=True)
                key = None if at_start and seconds <= 3600 else f"{kind}:{time.time() // seconds:.0f}"
                self._jobs.add(connection, job, key=key)
