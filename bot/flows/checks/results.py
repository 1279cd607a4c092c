"""Records a finished check, and finds the pull requests that it ran for."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace

from cachetools import TTLCache, cached

from bot.config import Config
from bot.github.errors import NotFoundError
from bot.github.tracker import Tracker
from bot.github.types import CheckRun, Pull, WorkflowRun
from bot.model.check import CheckResult, Log
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.job import Job, Queue
from bot.store import checks, threads
from bot.store.database import Connection

log = logging.getLogger(__name__)

# These runs build the branch that they name. Others, such as `workflow_run`, name one and may build a fork's code.
_BRANCH_EVENTS = ("push", "merge_group", "schedule", "workflow_dispatch")


def note_result(workspace: Workspace, check: CheckRun, settle_seconds: float) -> None:
    config, repository = workspace.config, workspace.repository
    if not config.watches_check(check.name):
        log.info("passed over", extra={"reason": "the config leaves this check out"})
        return
    result, run = _to_result(workspace, check), _run_of(workspace.tracker, check)
    with workspace.database.read() as connection:
        indexed = checks.pulls_with_head(connection, repository.id, check.head_sha)
        on_base = result.branch is not None and (
            result.branch == repository.default_branch
            or checks.is_base_branch(connection, repository.id, result.branch)
        )
    pulls = [pull.number for pull in indexed] or _having_head(check.pull_requests, check, repository.id)
    if not pulls and not on_base and needs_log(result, config):
        pulls = _having_head(_open_pulls(workspace.tracker, run), check, repository.id)
    from_fork = run.head_repository_id != repository.id if run else result.branch is None
    result = replace(result, pull=pulls[0] if pulls and not from_fork else None)
    with workspace.database.write() as connection:
        result = checks.add(connection, result)
        if not needs_log(result, config):
            announce(connection, workspace, result, pulls, settle_seconds)
        elif pulls or on_base:
            read_later(connection, workspace, result, pulls)


def fetch_results(
    workspace: Workspace, sha: str, wanted: Callable[[CheckRun], bool], branch: str | None
) -> list[CheckResult]:
    """Stores results that no webhook brought. A listed check does not name its branch, so the caller does."""
    listed = [check for check in workspace.tracker.check_runs(sha, filter="all") if check.is_result and wanted(check)]
    fetched = [_to_result(workspace, check.model_copy(update={"head_branch": branch})) for check in listed]
    with workspace.database.write() as connection:
        return [checks.add(connection, result) for result in fetched]


def _to_result(workspace: Workspace, check: CheckRun) -> CheckResult:
    run, branch = _run_of(workspace.tracker, check), check.head_branch
    if check.is_actions_job:
        is_own = run is not None and run.event in _BRANCH_EVENTS and run.head_repository_id == workspace.repository.id
        branch = run.head_branch if run and is_own else None
    return CheckResult(
        repository_id=workspace.repository.id,
        id=check.id,
        sha=check.head_sha,
        app=check.app_slug or str(check.app_id),
        workflow=(run.path.partition("@")[0] or run.name) if run else "",
        name=check.name,
        passed=check.conclusion == "success",
        started_at=check.started_at,
        completed_at=check.completed_at,
        url=check.html_url,
        branch=branch,
        built_merge=run is not None and run.event == "pull_request",
    )


def needs_log(result: CheckResult, config: Config) -> bool:
    return result.log == Log.UNREAD and (not result.passed or config.checks.scans_passing(result.name))


def read_later(connection: Connection, workspace: Workspace, result: CheckResult, pulls: Iterable[int] = ()) -> None:
    args = {"repository": result.repository_id, "check": result.id, "pulls": list(pulls)}
    job = Job("read-log", Queue.LOGS, str(workspace.repository.installation), args)
    workspace.jobs.add(
        connection, job, key=f"log:{result.repository_id}:{result.id}:{workspace.repository.installation}"
    )


def announce(
    connection: Connection, workspace: Workspace, result: CheckResult, pulls: Iterable[int], delay: float
) -> None:
    """Asks for a look at the pull requests whose reply this result can change. Most passes change none."""
    repository = result.repository_id
    heads = {*pulls, *(pull.number for pull in checks.pulls_with_head(connection, repository, result.sha))}
    attempts = checks.on_commit(connection, repository, result.sha) if heads else []
    if all(it.passed and it.log == Log.UNREAD for it in attempts if it.check == result.check):
        heads = {number for number in heads if threads.get(connection, repository, number).checks}
    judged = checks.pulls_judged_by(connection, result) if result.branch else []
    workspace.schedule_reconcile(connection, {*heads, *judged}, delay)


def _having_head(pulls: Iterable[Pull], check: CheckRun, repository: int) -> list[int]:
    return [pull.number for pull in pulls if pull.head.sha == check.head_sha and pull.base.repository_id == repository]


def _open_pulls(tracker: Tracker, run: WorkflowRun | None) -> list[Pull]:
    """GitHub names no pull request for a fork's check."""
    return tracker.open_pulls(f"{run.head_owner}:{run.head_branch}" if run and run.head_owner else None)


@cached(TTLCache(5000, 3600), key=lambda tracker, check: (tracker.id, check.run_id), lock=threading.Lock())
def _run_of(tracker: Tracker, check: CheckRun) -> WorkflowRun | None:
    """One request serves a whole matrix."""
    try:
        return tracker.workflow_run(check.run_id) if check.run_id else None
    except NotFoundError:
        return None
