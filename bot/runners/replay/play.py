"""Relives trackers in date order. The registry learns each thing when it happened, so no issue sees its future."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.config import Config
from bot.flows.preview import preview
from bot.github.api import Api
from bot.github.types import Comment, Issue, RepositoryInfo
from bot.known.issue_references import plain_duplicate
from bot.model.secrets import redact
from bot.registry import homes
from bot.registry.learning import learn_comments, learn_issues
from bot.registry.reading import failures_in
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.job import Job
from bot.snapshot import Entry
from bot.store import mirror, repositories
from bot.store.database import Connection, Database
from bot.store.mirror import Kind, TrackerEvent

_BATCH = 200


@dataclass(frozen=True)
class Window:
    history_from: float = 0  # Issues opened before this are unknown.
    since: float = 0  # Those opened before this are learned, but not judged.
    limit: float = math.inf


@dataclass(frozen=True)
class Judgement:
    """What the bot would have done when an issue was opened."""

    number: int
    title: str
    url: str
    opened_at: float
    reason: str
    entries: tuple[Entry, ...] = ()
    labels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # The parts of a reproducer that it would have asked for.
    reply: str | None = None


class _NoJobs:
    def add(self, connection: Connection, job: Job, *, delay: float = 0, key: str | None = None) -> None:
        """A replay has no reply to keep up to date."""


def empty_workspaces(api: Api, config: Config, infos: Sequence[RepositoryInfo]) -> list[Workspace]:
    """For a repository and then its upstreams, on one registry that knows no issue yet."""
    database, jobs, own = mirror.scratch_registry(), _NoJobs(), infos[0].id
    with database.write() as connection:
        homes.remember(connection, jobs, infos[0])
        upstreams = [homes.remember(connection, jobs, info) for info in infos[1:]]
        repositories.follow(connection, own, dict.fromkeys(upstream.id for upstream in upstreams))
        repositories.change(connection, own, config=config.model_dump_json(exclude_defaults=True), history_read=True)
        workspace = Workspace(database, jobs, api, homes.remember(connection, jobs, infos[0]))
    return [workspace, *map(workspace.visit, upstreams)]


class Past:
    """One tracker's history. What has happened is learned in batches, and always before an issue is judged."""

    def __init__(self, workspace: Workspace, copy: Database, history_from: float) -> None:
        self.workspace, self._copy, self._history_from = workspace, copy, history_from
        self._issues: dict[int, Issue] = {}
        self._comments: dict[int, Comment] = {}

    def length(self) -> int:
        with self._copy.read() as connection:
            return mirror.count(connection, self._history_from)

    def moments(self) -> Iterator[tuple[TrackerEvent, Past]]:
        with self._copy.read() as connection:
            yield from ((moment, self) for moment in mirror.in_order(connection, self._history_from))

    def note(self, moment: TrackerEvent, *, verdicts_only: bool) -> None:
        if moment.kind == Kind.COMMENTED:
            comments = [Comment.model_validate(moment.data)]
        else:
            issue = _as_of(moment)
            self._issues[issue.number] = issue.model_copy(update={"body": ""}) if verdicts_only else issue
            comments = self._said_by_closer(issue)
        origin = self.workspace.repository.origin
        self._comments |= {it.id: it for it in comments if not verdicts_only or plain_duplicate(it.body, origin)}
        if len(self._issues) + len(self._comments) >= _BATCH:
            self.learn()

    def learn(self) -> None:
        if self._issues:
            learn_issues(self.workspace, self._issues.values())
        if self._comments:
            learn_comments(self.workspace, list(self._comments.values()))
        self._issues, self._comments = {}, {}

    def _said_by_closer(self, issue: Issue) -> list[Comment]:
        """Closing an issue shows that someone is a maintainer, so what they said before it counts from then on."""
        if issue.state != "closed" or not issue.comments:
            return []
        with self._copy.read() as connection:
            earlier = mirror.comments_until(connection, issue.number, issue.updated_at)
        comments = (Comment.model_validate(moment.data) for moment in earlier)
        return [comment for comment in comments if issue.closed_by in (None, comment.user.login)]


def play(pasts: Sequence[Past], window: Window) -> Iterator[Judgement | None]:
    """Yields once for each moment. The first tracker's issues are judged; the others are its upstreams."""
    judged = 0
    for moment, past in heapq.merge(*(it.moments() for it in pasts), key=lambda it: (it[0].at, it[0].kind)):
        is_due = past is pasts[0] and moment.kind == Kind.OPENED and moment.at >= window.since and judged < window.limit
        yield _judge(_as_of(moment), pasts) if is_due else None
        judged += is_due
        past.note(moment, verdicts_only=judged >= window.limit)
    for past in pasts:
        past.learn()


def _as_of(moment: TrackerEvent) -> Issue:
    undone = {"state": "open", "state_reason": None, "closed_by": None} if moment.kind == Kind.OPENED else {}
    return Issue.model_validate(moment.data | undone | {"updated_at": moment.at})


def _judge(issue: Issue, pasts: Sequence[Past]) -> Judgement:
    workspace = pasts[0].workspace
    facts = (issue.number, redact(issue.title), issue.html_url, issue.created_at)
    if workspace.is_bot(issue.user):
        return Judgement(*facts, "a bot opened the issue")
    if "issues" not in workspace.config.watch:
        return Judgement(*facts, "the config does not watch issues")
    if not failures_in(issue.body):
        return Judgement(*facts, "no failure in the issue")
    for past in pasts:
        past.learn()
    seen = preview(issue.body, workspace, issue.number)
    decision = seen.decision
    missing = tuple(decision.request.missing) if decision.request else ()
    return Judgement(*facts, decision.reason, seen.snapshot.entries, decision.labels, missing, seen.reply)
