"""The task that keeps the digest in one issue. It stores nothing: the issue says which week it is of."""

from __future__ import annotations

import time

from bot.actions import ChangeIssue, OpenIssue
from bot.pipeline.apply import Commit, apply
from bot.pipeline.load.digest import load_digest
from bot.pipeline.load.reader import Reader
from bot.reply import markers
from bot.reply.digest import issue_body, marker


def write_digest(reader: Reader, commit: Commit, login: str) -> None:
    """Safe to run at any time, but not twice at once. An issue that has been closed is left alone."""
    if not (reader.config.digest and reader.repository.history_read):
        return
    now, issue = time.time(), reader.tracker.digest_issue(login)
    if issue and (issue.state != "open" or marker(now) in issue.body):
        return
    body = issue_body(load_digest(reader, now))
    write = ChangeIssue(issue.number, {"body": body}) if issue else OpenIssue(markers.DIGEST_TITLE, body, ())
    apply(reader, commit, [write])
