"""Stores deliveries off the event loop. Those that arrive together share one commit, which is most of the cost."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from bot.runners.server.jobs.job import Job
from bot.runners.server.jobs.queue import JobQueue


class Inbox:
    def __init__(self, jobs: JobQueue) -> None:
        self._jobs = jobs
        self._thread = ThreadPoolExecutor(1, "inbox")  # Its own, which no slow page can occupy.
        self._waiting: dict[asyncio.Future[None], Job] = {}
        self._writing: asyncio.Task[None] | None = None

    async def store(self, job: Job) -> None:
        """Returns once the job is on disk."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting[stored] = job
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())
        await stored

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, {}
            commit = asyncio.wrap_future(self._thread.submit(self._jobs.add_deliveries, list(batch.values())))
            await asyncio.wait([commit])
            error = commit.exception()
            for stored in batch:
                if stored.cancelled():  # Its request has timed out.
                    continue
                if error:
                    stored.set_exception(error)
                else:
                    stored.set_result(None)


INBOX = web.AppKey("inbox", Inbox)
