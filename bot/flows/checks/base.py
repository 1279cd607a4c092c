"""Gathers what a pull request's failing checks did on its base branch, and where they were flaky."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from bot.ci.verdicts import Check, History, Run
from bot.flows.checks.results import fetch_results, needs_log, read_later
from bot.github.errors import RefusedError
from bot.model.check import CheckResult, latest_attempts
from bot.registry.workspace import Workspace
from bot.store import checks, sightings
from bot.store.checks import StoredPull
from bot.store.database import Connection

_COMMITS_BACK = 20
_FLAKY_SECONDS = 30 * 86_400


def history_of(workspace: Workspace, pull: StoredPull, wanted: set[Check]) -> History | None:
    """None while a log of the base branch is being read. Its job asks for another look when it is through."""
    base: dict[Check, CheckResult] = {}
    for sha, is_unseen in _base_commits(workspace, pull.base):
        base |= _results(workspace, pull, sha, wanted - set(base), ask_github=is_unseen)
        if set(base) == wanted:
            break
    if unread := [result for result in base.values() if needs_log(result, workspace.config)]:
        with workspace.database.write() as connection:
            for result in unread:
                read_later(connection, workspace, result)
        return None
    with workspace.database.read() as connection:
        pairs = checks.both_ways(connection, pull, {name for _, _, name in wanted}, time.time() - _FLAKY_SECONDS)
        # A pass says nothing about a report that only shows in a green log, until that log has been read.
        pairs = [pair for pair in pairs if not needs_log(pair[1], workspace.config)]
        runs = runs_of(connection, workspace, [*base.values(), *(result for pair in pairs for result in pair)])
    both_ways = [(runs[failed.id], runs[passed.id]) for failed, passed in pairs]
    return History({check: runs[result.id] for check, result in base.items()}, both_ways)


def runs_of(connection: Connection, workspace: Workspace, results: Sequence[CheckResult]) -> dict[int, Run]:
    seen = sightings.of_sources(connection, workspace.repository.id, [result.source for result in results])
    rules = workspace.config.frame_rules
    return {it.id: Run(it, [one.failure for one in seen if one.source == it.source], rules) for it in results}


def _base_commits(workspace: Workspace, base: str) -> Iterator[tuple[str, bool]]:
    """The base and those before it, each with whether it may have results that no webhook brought us."""
    yield base, True
    try:
        earlier = workspace.tracker.history(base, _COMMITS_BACK + 1)[1:]
    except RefusedError:
        return
    recorded_since = max(workspace.repository.first_heard_at or 0, time.time() - _FLAKY_SECONDS)
    yield from ((commit.sha, commit.committed_at < recorded_since) for commit in earlier)


def _results(
    workspace: Workspace, pull: StoredPull, sha: str, wanted: set[Check], *, ask_github: bool
) -> dict[Check, CheckResult]:
    with workspace.database.read() as connection:
        found = [result for result in checks.on_commit(connection, pull.repository_id, sha) if result.branch]
    if ask_github and wanted - {result.check for result in found}:
        names = {name for _, _, name in wanted}
        found += fetch_results(workspace, sha, lambda check: check.name in names, pull.base_branch)
    return latest_attempts([result for result in found if result.branch and result.check in wanted])
