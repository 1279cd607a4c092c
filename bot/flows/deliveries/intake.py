"""Turns a delivery into the job that will take it in, dropping as early as possible what cannot matter."""

from __future__ import annotations

from dataclasses import dataclass

from pydantic import ValidationError

from bot.flows.deliveries.event import to_event
from bot.flows.deliveries.router import Router, ingest_job
from bot.github.payloads import Webhook
from bot.runners.server.jobs.job import Job


class MalformedError(Exception):
    pass


@dataclass(frozen=True)
class Intake:
    router: Router
    app_id: str

    def wants(self, name: str, payload: object) -> bool:
        """Cheap enough for the event loop."""
        if not isinstance(payload, dict):
            raise MalformedError("The body must be a JSON object.")
        return self.router.handles(name, str(payload.get("action") or ""))

    def job(self, name: str, delivery: str, payload: object, at: float) -> Job | None:
        try:
            hook = Webhook.model_validate(payload)
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))
            raise MalformedError(
                f"The body is not what GitHub sends for this event: see {where or 'its top'}."
            ) from None
        event = to_event(name, hook, at, self.app_id)
        return ingest_job(event, delivery) if event else None
