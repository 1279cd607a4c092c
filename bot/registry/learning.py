"""The tracker is the registry: learns examples and duplicates from issues and their comments."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.github.errors import NotFoundError
from bot.github.types import Comment, Issue
from bot.known.issue_references import plain_duplicate
from bot.model.correction import Correction
from bot.model.failure import Failure
from bot.model.secrets import redact
from bot.model.sighting import Sighting
from bot.registry import examples
from bot.registry.reading import failures_in
from bot.registry.workspace import Workspace, schedule_reconcile
from bot.store import corrections, issues, sightings, threads
from bot.store.database import Connection
from bot.store.issues import StoredIssue

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_QUOTED = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_MOST_EXAMPLES_PER_TEXT = 50


@dataclass(frozen=True)
class _Teaching:
    """What one text of an issue teaches, which may be nothing."""

    issue: StoredIssue
    source: str
    url: str
    failures: tuple[Failure, ...] = ()
    remark: Correction | None = None
    says: str | None = None  # The remark's origin, even if its author is no longer a maintainer.


def learn_issues(workspace: Workspace, listed: Iterable[Issue]) -> bool:
    """Learns from their bodies. Says whether an example changed."""
    found = {issue.number: issue for issue in listed if not issue.is_pull}
    repository = workspace.repository.id
    rows = {number: _as_stored(repository, issue) for number, issue in found.items()}
    bodies = {n: _Teaching(rows[n], f"body:{n}", issue.html_url, failures_in(issue.body)) for n, issue in found.items()}
    with workspace.database.write() as connection:
        before = issues.numbered(connection, repository, list(found))
        # A page of history can be older than what a live event has stored since.
        fresh = [row for n, row in rows.items() if n not in before or before[n].updated_at <= row.updated_at]
        issues.describe(connection, fresh)
        changed = _store(connection, workspace, [bodies[row.number] for row in fresh])
        for row in fresh:
            if row.state == "open" and row.number in before and before[row.number].state == "closed":
                _take_back(connection, _refuted_by_reopening(connection, row))
        news = [row.number for row in fresh if row.number in before and _is_news(before[row.number], row)]
        _tell_linking(connection, workspace, {*news, *changed})
    return bool(changed)


def learn_comments(workspace: Workspace, comments: Sequence[Comment]) -> None:
    """Learns from a page of comments on any threads."""
    with workspace.database.read() as connection:
        stored = issues.numbered(connection, workspace.repository.id, {c.issue_number or 0 for c in comments})
    teachings = []
    for comment in comments:
        number = comment.issue_number
        issue = number and (stored.get(number) or _fetch(workspace, number))
        if issue and comment.updated_at > issue.comments_read_at:
            stored[issue.number] = issue
            teachings.append(_teaching(workspace, issue, comment))
    edited = {f"comment:{comment.id}" for comment in comments if comment.updated_at > comment.created_at}
    with workspace.database.write() as connection:
        changed = _store(connection, workspace, teachings)
        for teaching in (teaching for teaching in teachings if teaching.source in edited):
            remarks = _remarks(connection, teaching.issue)
            _withdraw(connection, [it for it in remarks if it.details["source"] == teaching.source], [teaching])
        _tell_linking(connection, workspace, changed)


def learn_thread(workspace: Workspace, issue: Issue, comments: Sequence[Comment]) -> bool:
    """Learns from a whole issue, and forgets what it no longer says. Says whether anything changed."""
    body_changed, repository = learn_issues(workspace, [issue]), workspace.repository.id
    if workspace.foreign and workspace.repository.installation:
        return body_changed  # Only its own token can ask who its maintainers are.
    stored = _as_stored(repository, issue)
    teachings = [_teaching(workspace, stored, comment) for comment in comments]
    with workspace.database.write() as connection:
        held = {sighting.source for sighting in sightings.of_thread(connection, repository, issue.number)}
        deleted = held - {teaching.source for teaching in teachings} - {f"body:{issue.number}"}
        changed = _store(connection, workspace, [*teachings, *(_Teaching(stored, source, "") for source in deleted)])
        changed |= _withdraw(connection, _remarks(connection, stored), teachings)
        issues.change(connection, repository, issue.number, comments_read_at=issue.updated_at)
        _tell_linking(connection, workspace, changed)
    return body_changed or bool(changed)


def forget_issue(workspace: Workspace, number: int) -> None:
    with workspace.database.write() as connection:
        if issues.get(connection, workspace.repository.id, number):
            examples.forget(connection, workspace.repository.id, thread=number)
            issues.remove(connection, workspace.repository.id, number)
            _tell_linking(connection, workspace, {number})


def _teaching(workspace: Workspace, issue: StoredIssue, comment: Comment) -> _Teaching:
    source, repository = f"comment:{comment.id}", workspace.repository
    if workspace.is_bot(comment.user):
        return _Teaching(issue, source, comment.html_url)
    by_author = comment.user.login == issue.author != "ghost"
    # A maintainer who quotes a trace is answering it, as often as not to say that it is another bug.
    failures = failures_in(comment.body if by_author else _QUOTED.sub("", comment.body))
    original = plain_duplicate(comment.body, repository.origin)
    trusted = bool(original or (failures and not by_author)) and _is_maintainer(workspace, issue, comment)
    target = original and str(original.seen_from(repository.name))
    origin, remark = f"remark:{comment.id}:{target}", None
    if trusted and target and target != f"#{issue.number}":
        where = (comment.user.login, comment.html_url, comment.created_at)
        remark = Correction(
            repository.id, issue.number, origin, "duplicate", *where, target, details={"source": source}
        )
    return _Teaching(issue, source, comment.html_url, failures if trusted or by_author else (), remark, origin)


def _is_maintainer(workspace: Workspace, issue: StoredIssue, comment: Comment) -> bool:
    """GitHub is asked for the role where it can be: in our own repository, of what was said since we came."""
    since, login = workspace.repository.first_heard_at, comment.user.login
    if not workspace.foreign and since is not None and comment.created_at >= since:
        return workspace.may_triage(login)
    return comment.author_association in _MAINTAINERS or (login != issue.author and login == _closer(workspace, issue))


def _closer(workspace: Workspace, issue: StoredIssue) -> str | None:
    """Older servers leave it out of an issue."""
    if issue.closed_by or issue.state != "closed":
        return issue.closed_by
    try:
        events = workspace.tracker.events(issue.number)
    except NotFoundError:
        return None
    return next((event.actor.login for event in reversed(events) if event.event == "closed"), None)


def _store(connection: Connection, workspace: Workspace, teachings: Sequence[_Teaching]) -> set[int]:
    """Returns the issues that changed."""
    repository, rules, changed = workspace.repository.id, workspace.config.frame_rules, set()
    held = {it.source for it in sightings.of_sources(connection, repository, [it.source for it in teachings])}
    for teaching in teachings:
        issue = teaching.issue
        seen = [
            Sighting(repository, teaching.source, it, issue.created_at, issue.number, f"#{issue.number}", teaching.url)
            for it in teaching.failures[:_MOST_EXAMPLES_PER_TEXT]
        ]
        if (seen or teaching.source in held) and examples.record(connection, repository, teaching.source, seen, rules):
            changed.add(issue.number)
        if teaching.remark and not corrections.with_origin(connection, repository, teaching.remark.origin):
            corrections.append(connection, teaching.remark)
            changed.add(issue.number)
    return changed


def _remarks(connection: Connection, issue: StoredIssue) -> list[Correction]:
    taught = corrections.of_thread(connection, issue.repository_id, issue.number)
    return [correction for correction in taught if correction.origin.startswith("remark:")]


def _withdraw(connection: Connection, remarks: Sequence[Correction], teachings: Sequence[_Teaching]) -> set[int]:
    """Takes back the remarks whose words were edited away or deleted."""
    said = {teaching.says for teaching in teachings}
    return _take_back(connection, [remark for remark in remarks if remark.origin not in said])


def _refuted_by_reopening(connection: Connection, issue: StoredIssue) -> list[Correction]:
    """That it is a duplicate, and that it was fixed."""
    name = f"#{issue.number}"
    verdicts = [it for it in corrections.of_thread(connection, issue.repository_id, issue.number) if it.merges_thread]
    return verdicts + [it for it in corrections.naming(connection, issue.repository_id, name) if it.subject == name]


def _take_back(connection: Connection, taught: Sequence[Correction]) -> set[int]:
    """Returns their threads."""
    for it in taught:
        where = (it.actor, it.url, time.time())
        corrections.append(
            connection, Correction(it.repository_id, it.thread, f"lapsed:{it.id}", "undo", *where, undoes=it.id)
        )
    return {correction.thread for correction in taught}


def _is_news(before: StoredIssue, after: StoredIssue) -> bool:
    """Any word on a closed issue may name its fix."""
    if after.state == "closed" and before.updated_at != after.updated_at:
        return True
    return (before.state, before.title) != (after.state, after.title)


def _tell_linking(connection: Connection, workspace: Workspace, numbers: set[int]) -> None:
    if numbers:
        linking = threads.linking(connection, workspace.repository.id, [f"#{number}" for number in numbers])
        schedule_reconcile(connection, workspace.jobs, linking)


def _fetch(workspace: Workspace, number: int) -> StoredIssue | None:
    """An issue that was opened after the list of issues was read."""
    try:
        issue = workspace.issue(number)
    except NotFoundError:
        return None
    if issue.is_pull:
        return None
    learn_issues(workspace, [issue])
    return _as_stored(workspace.repository.id, issue)


def _as_stored(repository: int, issue: Issue) -> StoredIssue:
    state = (issue.state, issue.state_reason, issue.closed_by)
    return StoredIssue(
        repository, issue.number, redact(issue.title), issue.user.login, *state, issue.created_at, issue.updated_at
    )
