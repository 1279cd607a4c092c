"""Comments on issues and pull requests, comments on a diff, and review summaries."""

from __future__ import annotations

from collections.abc import Iterator

from bot.actions import Change, Reconcile, RecordCommand
from bot.model.stored import PendingCommand
from bot.pipeline.events import Event
from bot.pipeline.load.reader import Reader
from bot.pipeline.router import Router

router = Router[Reader]()

_SOURCES = {
    "issue_comment": "comment",
    "pull_request_review_comment": "review-comment",
    "pull_request_review": "review",
}


@router.on("issue_comment", "created", "edited", "deleted")
@router.on("pull_request_review_comment", "created", "edited", "deleted")
@router.on("pull_request_review", "submitted", "edited")
def note_comment(event: Event, reader: Reader) -> Iterator[Change]:
    if reader.config.ignores_user(event.sender):
        return
    if event.commands and event.comment:
        yield RecordCommand(
            PendingCommand(
                repository_id=reader.repository.id,
                key=f"{event.comment}-{event.written_at:.0f}-{event.commands[0]}",
                thread=event.thread,
                source=_SOURCES[event.name],
                comment_id=event.comment,
                actor=event.sender,
                given_at=event.written_at,
                digests=list(event.commands),
            )
        )
    yield Reconcile(reader.repository.id, event.thread)
