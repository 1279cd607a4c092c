"""What the routes share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web

from bot.runners.server.jobs.job import Queue
from bot.runners.server.jobs.queue import JobQueue
from bot.settings import Credentials, Settings
from bot.store.database import Database


@dataclass(frozen=True)
class Connected:
    """What there is only once the App has credentials."""

    secret: bytes = field(repr=False)
    app_id: str
    wake: Callable[[Queue], None]


@dataclass
class Site:
    settings: Settings
    jobs: JobQueue
    connect: Callable[[Credentials], None]  # Starts working as this App. It blocks.
    connected: Connected | None = None

    @property
    def database(self) -> Database:
        return self.jobs.database


SITE = web.AppKey("site", Site)
