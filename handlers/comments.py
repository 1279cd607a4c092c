"""Comments on issues and pull requests, comments on a diff, and review summaries."""

from __future__ import annotations

from bot.flows.deliveries.event import Event
from bot.flows.deliveries.router import Router
from bot.flows.services import Services
from bot.flows.upkeep.installing import enter
from bot.store import pending_commands
from bot.store.pending_commands import PendingCommand

router = Router()

_SOURCES = {
    "issue_comment": "comment",
    "pull_request_review_comment": "review-comment",
    "pull_request_review": "review",
}


@router.on("issue_comment", "created", "edited", "deleted")
@router.on("pull_request_review_comment", "created", "edited", "deleted")
@router.on("pull_request_review", "submitted", "edited")
def note_comment(event: Event, services: Services) -> None:
    workspace = enter(event, services)
    if workspace.config.ignores_user(event.sender):
        return
    with workspace.database.write() as connection:
        if event.commands and event.comment:
            order = PendingCommand(
                repository_id=workspace.repository.id,
                key=f"{event.comment}-{event.written_at:.0f}-{event.commands[0]}",
                thread=event.thread,
                source=_SOURCES[event.name],
                comment_id=event.comment,
                actor=event.sender,
                given_at=event.written_at,
                digests=list(event.commands),
            )
            pending_commands.add(connection, order)
        workspace.schedule_reconcile(connection, [event.thread])
