"""Issues."""

from __future__ import annotations

from bot.flows.deliveries.event import Event
from bot.flows.deliveries.router import Router
from bot.flows.services import Services
from bot.flows.upkeep.installing import enter
from bot.registry.learning import forget_issue
from bot.registry.workspace import schedule_reconcile

router = Router()


@router.on("issues", "opened", "edited", "closed", "reopened", "unlocked")
def note_report(event: Event, services: Services) -> None:
    workspace = enter(event, services)
    with workspace.database.write() as connection:
        workspace.schedule_reconcile(connection, [event.thread])


@router.on("issues", "deleted", "transferred")
def forget_report(event: Event, services: Services) -> None:
    workspace = enter(event, services)
    forget_issue(workspace, event.thread)
    if event.moved_to:
        with workspace.database.write() as connection:
            schedule_reconcile(connection, workspace.jobs, [event.moved_to])
