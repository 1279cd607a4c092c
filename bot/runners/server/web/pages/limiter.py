"""Bounds the work that visitors can cause, and keeps it off the event loop and off the webhook's threads."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from bot.runners.server.web.pages.layout import RefusalError


class BusyError(RefusalError):
    def __init__(self) -> None:
        super().__init__(503, "Too many visitors at once", "Reload this page in a few seconds to try again.")


class Limiter:
    """One page at a time, since more threads would only compete with the webhook for the interpreter."""

    def __init__(self, name: str, most_waiting: int) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._places = threading.BoundedSemaphore(1 + most_waiting)

    async def run(self, work: Callable[[], web.Response]) -> web.Response:
        if not self._places.acquire(blocking=False):
            raise BusyError
        future = self._thread.submit(work)
        # A visitor who hangs up does not stop the work, so the place is held until the work ends.
        future.add_done_callback(lambda _: self._places.release())
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


PASTES = web.AppKey("pastes", Limiter)
LOOKUPS = web.AppKey("lookups", Limiter)


async def limiters(application: web.Application) -> AsyncIterator[None]:
    application[PASTES], application[LOOKUPS] = Limiter("pastes", most_waiting=4), Limiter("lookups", most_waiting=16)
    yield
    application[PASTES].close()
    application[LOOKUPS].close()
