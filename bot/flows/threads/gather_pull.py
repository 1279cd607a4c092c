"""Gathers what only a pull request has: its diff, its checks, and a verdict on each failure in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.ci.diffs import added_text
from bot.ci.verdicts import judge
from bot.config import CONFIG_PATH, ConfigError, Problem, parse_config
from bot.flows.checks.base import history_of, runs_of
from bot.flows.checks.results import fetch_results, needs_log, read_later
from bot.flows.threads.locating import Locator
from bot.github.errors import RefusedError
from bot.github.types import ChangedFile, Pull
from bot.model.check import CheckResult, latest_attempts
from bot.registry.reading import failures_in
from bot.registry.workspace import Workspace
from bot.snapshot import Entry, Place, PullState
from bot.store import checks, threads
from bot.store.checks import StoredPull
from bot.store.threads import Thread
from bot.triage.entries import fold


@dataclass(frozen=True)
class PullFacts:
    state: PullState
    entries: list[Entry]


def gather_pull(workspace: Workspace, pull: Pull, thread: Thread, written: Sequence[Entry]) -> PullFacts:
    facts = (pull.user.login, pull.from_fork, pull.state == "open", pull.head.sha, pull.base.sha, pull.base.ref)
    stored = StoredPull(workspace.repository.id, pull.number, *facts)
    if thread.invited:  # Its checks may be older than the installation.
        fetch_results(workspace, pull.head.sha, lambda _: True, None)
    current, named, is_reading = _results(workspace, stored, thread)
    files = _changed_files(workspace, pull)
    # Until a check has run on the new head, its failure on the old one is the best that the author has.
    found = [
        *_in_checks(workspace, list(dict.fromkeys([*current, *named]))),
        *written,
        *_in_diff(workspace, pull, files),
    ]
    ignored, locator = workspace.config.tools.ignore, Locator(workspace, pull.head.sha, files)
    entries = fold((entry for entry in found if entry.failure.tool not in ignored), workspace.config.frame_rules)
    entries = [replace(entry, spots=locator.spots(entry.failure, _old_commit(entry, pull))) for entry in entries]
    state = PullState(pull.head.sha, pull.base.ref, current, named, config_problems=_problems(workspace, pull, files))
    if is_reading and thread.invited and not entries:
        return PullFacts(replace(state, awaits_logs=True), entries)
    return _judged(workspace, stored, PullFacts(state, entries), knows_diff=bool(files))


def _changed_files(workspace: Workspace, pull: Pull) -> list[ChangedFile]:
    try:
        return workspace.tracker.changed_files(pull.number)
    except RefusedError as error:
        if error.status != 422:  # The diff is too large for GitHub to compute.
            raise
        return []


def _results(
    workspace: Workspace, pull: StoredPull, thread: Thread
) -> tuple[tuple[CheckResult, ...], tuple[CheckResult, ...], bool]:
    """The latest result of each check on the head and of each that the reply has named, and whether a log is due."""
    config = workspace.config

    def watched(results: list[CheckResult]) -> list[CheckResult]:
        return [it for it in results if config.watches_check(it.name)]

    with workspace.database.write() as connection:
        checks.note_pull(connection, pull)
    with workspace.database.write() as connection:
        on_head = watched(checks.on_commit(connection, pull.repository_id, pull.head))
        named = watched(checks.with_ids(connection, pull.repository_id, thread.checks))
        for result in on_head:
            if needs_log(result, config):  # It may have finished before the pull request was opened.
                read_later(connection, workspace, result)
    current = latest_attempts([result for result in on_head if not needs_log(result, config)])
    named = [current.get(check, result) for check, result in latest_attempts(named).items()]
    return tuple(current.values()), tuple(named), any(needs_log(result, config) for result in on_head)


def _in_checks(workspace: Workspace, results: list[CheckResult]) -> Iterator[Entry]:
    with workspace.database.read() as connection:
        runs = runs_of(connection, workspace, sorted(results, key=lambda result: result.check))
    for run in runs.values():
        yield from (Entry(failure, (Place("check", run.result.url, result=run.result),)) for failure in run.failures)


def _in_diff(workspace: Workspace, pull: Pull, files: Sequence[ChangedFile]) -> Iterator[Entry]:
    url = f"{workspace.repository.html_url}/pull/{pull.number}/files"
    for file in files if "diffs" in workspace.config.watch else ():
        yield from (Entry(it, (Place("diff", url, file.filename),)) for it in failures_in(added_text(file.patch)))


def _old_commit(entry: Entry, pull: Pull) -> str | None:
    commits = {result.sha for result in entry.results}
    return None if not commits or pull.head.sha in commits else min(commits)


def _judged(workspace: Workspace, pull: StoredPull, facts: PullFacts, *, knows_diff: bool) -> PullFacts:
    wanted = {result.check for entry in facts.entries for result in entry.results}
    if not wanted:
        return facts
    # Set before looking, so that a result that arrives meanwhile is not missed.
    with workspace.database.write() as connection:
        threads.change(connection, pull.repository_id, pull.number, awaits_base=True)
    history = history_of(workspace, pull, wanted)
    if history is None:
        return replace(facts, state=replace(facts.state, awaits_logs=True, awaits_base=True))
    if not knows_diff:  # Then nothing shows that it left a flaky failure's frames alone.
        history = replace(history, both_ways=())
    entries = [replace(entry, verdict=judge(entry, history)) if entry.results else entry for entry in facts.entries]
    entries.sort(key=lambda entry: (entry.rank, not entry.failure.is_crash))
    is_final = all(check in history.base and history.base[check].result.sha == pull.base for check in wanted)
    return PullFacts(replace(facts.state, awaits_base=not is_final), entries)


def _problems(workspace: Workspace, pull: Pull, files: Sequence[ChangedFile]) -> tuple[Problem, ...]:
    if not any(file.filename == CONFIG_PATH and file.status != "removed" for file in files):
        return ()
    try:
        parse_config(workspace.tracker.file(CONFIG_PATH, pull.head.sha) or b"")
    except ConfigError as error:
        return error.problems
    return ()
