"""Check runs, of Actions and of any other CI."""

from __future__ import annotations

from bot.flows.checks.results import note_result
from bot.flows.deliveries.event import Event
from bot.flows.deliveries.router import Router
from bot.flows.services import Services
from bot.flows.upkeep.installing import enter

router = Router()


@router.on("check_run", "completed")
def note_check(event: Event, services: Services) -> None:
    # The App's id may be configured as its client id, by which the webhook cannot tell our own check run.
    if event.check and event.check.app_id != services.app.identity.id:
        note_result(enter(event, services), event.check, services.settle_seconds)
