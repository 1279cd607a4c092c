"""Stores deliveries off the event loop. Those that arrive together share one commit, which is most of the cost."""

from __future__ import annotations

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from aiohttp import web

from bot.jobs.job import Job
from bot.jobs.queue import JobQueue

_MOST_PER_COMMIT = 100

_Waiting = tuple[Callable[[], Job | None], "Future[bool]"]


class Inbox:
    def __init__(self, jobs: JobQueue) -> None:
        self._jobs = jobs
        self._waiting: queue.SimpleQueue[_Waiting] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="inbox", daemon=True).start()

    async def store(self, make_job: Callable[[], Job | None]) -> bool:
        """Returns once the job is committed, or False where there is none to store."""
        outcome: Future[bool] = Future()
        self._waiting.put((make_job, outcome))
        return await asyncio.wrap_future(outcome)

    def _serve(self) -> None:
        while True:
            batch = [self._waiting.get()]
            while len(batch) < _MOST_PER_COMMIT and not self._waiting.empty():
                batch.append(self._waiting.get())
            # A request that has timed out has cancelled its future.
            made = [
                (_make(make_job, outcome), outcome)
                for make_job, outcome in batch
                if outcome.set_running_or_notify_cancel()
            ]
            self._commit([(job, outcome) for job, outcome in made if job])

    def _commit(self, batch: list[tuple[Job, Future[bool]]]) -> None:
        if not batch:
            return
        try:
            with self._jobs.database.write() as connection:
                for job, _ in batch:
                    self._jobs.add(connection, job, key=job.delivery)
        except Exception as error:
            for _, outcome in batch:
                outcome.set_exception(error)
        else:
            for _, outcome in batch:
                outcome.set_result(True)


def _make(make_job: Callable[[], Job | None], outcome: Future[bool]) -> Job | None:
    try:
        job = make_job()
    except Exception as error:
        outcome.set_exception(error)
        return None
    if job is None:
        outcome.set_result(False)
    return job


INBOX = web.AppKey("inbox", Inbox)
