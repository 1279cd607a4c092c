"""Reads a tracker's issues and then its comments, a page at a time, from wherever it last stopped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from bot.github.api import Response
from bot.github.types import Comment, Issue
from bot.registry.learning import learn_comments, learn_issues
from bot.registry.workspace import Workspace
from bot.store import repositories

LISTINGS = ("issues", "issues/comments")


@dataclass(frozen=True)
class Cursor:
    """An item that is updated moves to the end of its listing and shifts every page, so we go by time, not by page."""

    since: float = 0
    next_page: str | None = None  # Only while whole pages have one and the same time.

    def past(self, times: list[float], next_page: str | None) -> Cursor:
        last = max(times, default=self.since)
        return Cursor(last) if last > self.since else Cursor(self.since, next_page)


def read_history(workspace: Workspace) -> Iterator[Response]:
    """Learns each page and yields it. The caller may stop at any page, and call again later."""
    cursors = dict(workspace.repository.cursors)
    for listing in LISTINGS:
        cursor, more = Cursor(**cursors.get(listing, {})), True
        while more:
            page = workspace.tracker.changes(listing, cursor.since, cursor.next_page)
            cursor, more = cursor.past(_learn(workspace, listing, page), page.next_page), bool(page.next_page)
            cursors[listing] = asdict(cursor)
            with workspace.database.write() as connection:
                repositories.change(connection, workspace.repository.id, cursors=cursors)
            yield page


def _learn(workspace: Workspace, listing: str, page: Response) -> list[float]:
    """Returns when each item was updated."""
    if listing == "issues":
        issues = list(map(Issue.model_validate, page.data))
        learn_issues(workspace, issues)
        return [issue.updated_at for issue in issues]
    comments = list(map(Comment.model_validate, page.data))
    learn_comments(workspace, comments)
    return [comment.updated_at for comment in comments]
