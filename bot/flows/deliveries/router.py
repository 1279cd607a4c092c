"""Leads an event to its handler."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable

from bot import logs
from bot.flows.deliveries.event import Event
from bot.flows.services import Services
from bot.runners.server.jobs.job import Job, Queue

log = logging.getLogger(__name__)

Handler = Callable[[Event, Services], None]


class Router:
    def __init__(self, parts: Iterable[Router] = ()) -> None:
        self._handlers: dict[tuple[str, str], Handler] = {
            key: it for part in parts for key, it in part._handlers.items()
        }
        self.names = {name for name, _ in self._handlers}

    def on(self, name: str, *actions: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self._handlers |= {(name, action): handler for action in actions or ("",)}
            self.names.add(name)
            return handler

        return register

    def handles(self, name: str, action: str | None) -> bool:
        return (name, action or "") in self._handlers

    def ingest(self, services: Services, job: Job) -> None:
        event = Event.model_validate(job.args)
        with logs.context(event=f"{event.name}.{event.action}".rstrip(".")):
            self._handlers[event.name, event.action](event, services)
            log.info("took in")


def ingest_job(event: Event, delivery: str) -> Job:
    return Job(
        "ingest", Queue.EVENTS, str(event.installation), event.model_dump(exclude_defaults=True, mode="json"), delivery
    )
