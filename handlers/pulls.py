"""Pull requests."""

from __future__ import annotations

from bot.flows.deliveries.event import Event
from bot.flows.deliveries.router import Router
from bot.flows.services import Services
from bot.flows.upkeep.installing import enter
from bot.known.issue_references import closes
from bot.registry.workspace import schedule_reconcile
from bot.store import corrections, threads

router = Router()


@router.on("pull_request", "opened", "edited", "synchronize", "reopened", "unlocked")
def note_pull(event: Event, services: Services) -> None:
    workspace = enter(event, services)
    with workspace.database.write() as connection:
        workspace.schedule_reconcile(connection, [event.thread])


@router.on("pull_request", "closed")
def note_merge(event: Event, services: Services) -> None:
    """It may be the fix of an issue that was closed by hand, or one that a maintainer named in advance."""
    workspace = enter(event, services)
    repository, pull = workspace.repository, workspace.tracker.pull(event.thread)
    fixed = [str(issue.seen_from(repository.name)) for issue in closes(pull.body, repository.origin)]
    with workspace.database.write() as connection:
        fixed += [it.subject for it in corrections.naming(connection, repository.id, f"#{pull.number}") if it.subject]
        waiting = threads.linking(connection, repository.id, fixed) if pull.merged_at else []
        schedule_reconcile(connection, workspace.jobs, [(repository.id, pull.number), *waiting])
