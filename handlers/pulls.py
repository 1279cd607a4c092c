"""Pull requests."""

from __future__ import annotations

from bot.flows.events import Event
from bot.flows.installing import enter
from bot.flows.router import Router
from bot.flows.services import Services
from bot.registry.workspace import look_at
from bot.store import lessons, threads

router = Router()


@router.on("pull_request", "opened", "edited", "synchronize", "reopened", "closed", "unlocked")
def note_pull(event: Event, services: Services) -> None:
    workspace = enter(event, services)
    repository = workspace.repository.id
    with workspace.database.write() as connection:
        workspace.look_at(connection, [event.thread])
        if event.action == "closed":  # It may be the fix that a maintainer named before it was merged.
            fixed = [it.subject for it in lessons.naming(connection, repository, f"#{event.thread}") if it.subject]
            look_at(connection, workspace.jobs, threads.linking(connection, repository, fixed))
