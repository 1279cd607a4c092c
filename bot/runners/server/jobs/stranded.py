"""Queues again the jobs that the database says this worker is running, and that it is not.

A job is left so when its end cannot be recorded, as on a full disk. It would keep its lane shut until a restart.
"""

from __future__ import annotations

import logging
from collections.abc import Container

from bot.runners.server.jobs.queue import JobQueue

log = logging.getLogger(__name__)


class StrandedJobs:
    def __init__(self, jobs: JobQueue, worker: str, at_work: Container[str]) -> None:
        self._jobs, self._worker, self._at_work = jobs, worker, at_work
        self._suspects: set[tuple[str, int | None]] = set()
        self.is_check_due = True  # Listing jobs reads SQLite's whole table, so an idle worker does not.

    def check(self) -> None:
        """A job must be missed twice running, since it is also missing just before its start and after its end."""
        if not self.is_check_due:
            return
        self.is_check_due = False
        try:
            own = [row for row in self._jobs.running() if row.executor_id == self._worker]
            missing = {(row.workflow_id, row.dequeued_at): row for row in own if row.workflow_id not in self._at_work}
            for run in missing.keys() & self._suspects:
                self._jobs.requeue(missing[run])
                log.warning("queued a stranded job again", extra={"key": missing[run].workflow_id})
        except Exception:
            self.is_check_due = True
            raise
        self._suspects = set(missing)
        self.is_check_due |= bool(own)
