"""A thread as it stands on GitHub now."""

from __future__ import annotations

from dataclasses import dataclass

from bot.github.types import Comment, Issue, Pull
from bot.registry.workspace import Workspace


@dataclass(frozen=True)
class Conversation:
    issue: Issue
    comments: tuple[Comment, ...]
    login: str  # The bot's own.
    pull: Pull | None = None
    review_comments: tuple[Comment, ...] = ()
    reviews: tuple[Comment, ...] = ()

    @property
    def everything_said(self) -> list[Comment]:
        return sorted((*self.comments, *self.review_comments, *self.reviews), key=lambda comment: comment.created_at)

    def comment(self, source: str, comment_id: int) -> Comment | None:
        listing = {"comment": self.comments, "review-comment": self.review_comments, "review": self.reviews}[source]
        return next((comment for comment in listing if comment.id == comment_id), None)

    def ours(self, marker: str) -> Comment | None:
        """Anyone can paste a marker, so the author counts too."""
        return next((it for it in self.comments if it.user.login == self.login and it.body.startswith(marker)), None)


def read_conversation(workspace: Workspace, number: int, login: str) -> Conversation:
    tracker, issue = workspace.tracker, workspace.issue(number)
    # Listed even where the issue counts none: that count may lag behind a comment of ours.
    comments = tuple(tracker.comments(number))
    if not issue.is_pull:
        return Conversation(issue, comments, login)
    pull = tracker.pull(number)
    review_comments = tuple(tracker.review_comments(number)) if pull.review_comments != 0 else ()
    return Conversation(issue, comments, login, pull, review_comments, tuple(tracker.reviews(number)))
