"""The tracker is the registry: what an issue's body and comments teach of examples and duplicates."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from bot.github.types import Comment, Issue
from bot.known.issue_references import plain_duplicate
from bot.known.reading import failures_in
from bot.model.correction import Correction
from bot.model.failure import Failure
from bot.model.secrets import redact
from bot.model.sighting import Sighting
from bot.model.stored import Repository, StoredIssue

_QUOTED = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_MOST_EXAMPLES_PER_TEXT = 50


@dataclass(frozen=True)
class IssueText:
    """What one text of an issue teaches, which may be nothing."""

    issue: StoredIssue
    source: str
    url: str = ""
    failures: tuple[Failure, ...] = ()
    duplicate: Correction | None = None  # A maintainer's "Duplicate of #12".
    says: str | None = None  # That correction's origin, even if its author is no longer a maintainer.
    is_edited: bool = False

    @property
    def examples(self) -> list[Sighting]:
        issue, number = self.issue, self.issue.number
        return [
            Sighting(issue.repository_id, self.source, failure, issue.created_at, number, f"#{number}", self.url)
            for failure in self.failures[:_MOST_EXAMPLES_PER_TEXT]
        ]


def as_stored(repository: int, issue: Issue) -> StoredIssue:
    state = (issue.state, issue.state_reason, issue.closed_by)
    return StoredIssue(
        repository, issue.number, redact(issue.title), issue.user.login, *state, issue.created_at, issue.updated_at
    )


def body_text(stored: StoredIssue, issue: Issue) -> IssueText:
    return IssueText(stored, f"body:{issue.number}", issue.html_url, failures_in(issue.body, issue.title))


def comment_text(
    repository: Repository, issue: StoredIssue, comment: Comment, by_maintainer: Callable[[], bool]
) -> IssueText:
    """`by_maintainer` is called only where the answer matters, since it can cost a request."""
    source, by_author = f"comment:{comment.id}", comment.user.login == issue.author != "ghost"
    # A maintainer who quotes a trace is answering it, as often as not to say that it is another bug.
    failures = failures_in(comment.body if by_author else _QUOTED.sub("", comment.body))
    original = plain_duplicate(comment.body, repository.origin)
    trusted = bool(original or (failures and not by_author)) and by_maintainer()
    target = original and str(original.seen_from(repository.name))
    origin, said = f"remark:{comment.id}:{target}", None
    if trusted and target and target != f"#{issue.number}":
        where = (comment.user.login, comment.html_url, comment.created_at)
        said = Correction(repository.id, issue.number, origin, "duplicate", *where, target, details={"source": source})
    is_edited = comment.updated_at > comment.created_at
    return IssueText(issue, source, comment.html_url, failures if trusted or by_author else (), said, origin, is_edited)


def is_news(before: StoredIssue, after: StoredIssue) -> bool:
    """For the replies that link it."""
    return (before.state, before.state_reason, before.title) != (after.state, after.state_reason, after.title)
