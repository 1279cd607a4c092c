"""Loads what a pull request's failing checks did on its base branch, and where they were flaky."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from bot.actions import ReadLog
from bot.ci.verdicts import Check, History, Run
from bot.github.errors import RefusedError
from bot.model.check import CheckResult, latest_attempts
from bot.model.stored import StoredPull
from bot.pipeline.load.check_results import fetch_results
from bot.pipeline.load.reader import Reader
from bot.store import checks, sightings

_COMMITS_BACK = 20
_FLAKY_SECONDS = 30 * 86_400


def history_of(reader: Reader, pull: StoredPull, wanted: set[Check]) -> History | None:
    """None while a log of the base branch is being read. Its job asks for another look when it is through."""
    base: dict[Check, CheckResult] = {}
    for sha, is_unseen in _base_commits(reader, pull.base):
        base |= _results(reader, pull, sha, wanted - set(base), ask_github=is_unseen)
        if set(base) == wanted:
            break
    if unread := [result for result in base.values() if reader.config.needs_log(result)]:
        reader.found.extend(ReadLog(result.repository_id, result.id) for result in unread)
        return None
    pairs = checks.both_ways(reader.store, pull, {name for _, _, name in wanted}, time.time() - _FLAKY_SECONDS)
    # A pass says nothing about a report that only shows in a green log, until that log has been read.
    pairs = [pair for pair in pairs if not reader.config.needs_log(pair[1])]
    runs = runs_of(reader, [*base.values(), *(result for pair in pairs for result in pair)])
    both_ways = [(runs[failed.id], runs[passed.id]) for failed, passed in pairs]
    return History({check: runs[result.id] for check, result in base.items()}, both_ways)


def runs_of(reader: Reader, results: Sequence[CheckResult]) -> dict[int, Run]:
    seen = sightings.of_sources(reader.store, reader.repository.id, [result.source for result in results])
    rules = reader.config.frame_rules
    return {it.id: Run(it, [one.failure for one in seen if one.source == it.source], rules) for it in results}


def _base_commits(reader: Reader, base: str) -> Iterator[tuple[str, bool]]:
    """The base and those before it, each with whether it may have results that no webhook brought us."""
    yield base, True
    try:
        earlier = reader.tracker.history(base, _COMMITS_BACK + 1)[1:]
    except RefusedError:
        return
    recorded_since = max(reader.repository.first_heard_at or 0, time.time() - _FLAKY_SECONDS)
    yield from ((commit.sha, commit.committed_at < recorded_since) for commit in earlier)


def _results(
    reader: Reader, pull: StoredPull, sha: str, wanted: set[Check], *, ask_github: bool
) -> dict[Check, CheckResult]:
    found = [result for result in checks.on_commit(reader.store, pull.repository_id, sha) if result.branch]
    if ask_github and wanted - {result.check for result in found}:
        names = {name for _, _, name in wanted}
        found += fetch_results(reader, sha, lambda check: check.name in names, pull.base_branch)
    return latest_attempts([result for result in found if result.branch and result.check in wanted])
