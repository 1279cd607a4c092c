"""Loads what only a pull request has: its diff, its checks, and a verdict on each failure in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.actions import ReadLog
from bot.ci.diffs import added_text
from bot.ci.verdicts import judge
from bot.config import CONFIG_PATH, ConfigError, Problem, parse_config
from bot.github.errors import RefusedError
from bot.github.types import ChangedFile, Pull
from bot.known.folding import fold
from bot.known.reading import failures_in
from bot.model.check import CheckResult, latest_attempts
from bot.model.stored import StoredPull, Thread
from bot.pipeline.load.base_branch import history_of, runs_of
from bot.pipeline.load.check_results import fetch_results
from bot.pipeline.load.locations import Locator
from bot.pipeline.load.reader import Reader
from bot.snapshot import Entry, Place, PullState
from bot.store import checks


@dataclass(frozen=True)
class PullFacts:
    state: PullState
    entries: list[Entry]


def as_stored(repository: int, pull: Pull) -> StoredPull:
    facts = (pull.user.login, pull.from_fork, pull.state == "open", pull.head.sha, pull.base.sha, pull.base.ref)
    return StoredPull(repository, pull.number, *facts)


def load_pull(reader: Reader, pull: Pull, thread: Thread, written: Sequence[Entry]) -> PullFacts:
    stored = as_stored(reader.repository.id, pull)
    current, named, is_reading = _results(reader, stored, thread)
    files = _changed_files(reader, pull)
    # Until a check has run on the new head, its failure on the old one is the best that the author has.
    found = [
        *_in_checks(reader, list(dict.fromkeys([*current, *named]))),
        *written,
        *_in_diff(reader, pull, files),
    ]
    ignored, locator = reader.config.tools.ignore, Locator(reader, pull.head.sha, files)
    entries = fold((entry for entry in found if entry.failure.tool not in ignored), reader.config.frame_rules)
    entries = [
        replace(entry, locations=locator.locations(entry.failure, _old_commit(entry, pull))) for entry in entries
    ]
    state = PullState(pull.head.sha, pull.base.ref, current, named, config_problems=_problems(reader, pull, files))
    if is_reading and thread.invited and not entries:
        return PullFacts(replace(state, awaits_logs=True), entries)
    return _judged(reader, stored, PullFacts(state, entries), knows_diff=bool(files))


def _changed_files(reader: Reader, pull: Pull) -> list[ChangedFile]:
    try:
        return reader.tracker.changed_files(pull.number)
    except RefusedError as error:
        if error.status != 422:  # The diff is too large for GitHub to compute.
            raise
        return []


def _results(
    reader: Reader, pull: StoredPull, thread: Thread
) -> tuple[tuple[CheckResult, ...], tuple[CheckResult, ...], bool]:
    """The latest result of each check on the head and of each that the reply has named, and whether a log is due."""
    config, on_head = reader.config, checks.on_commit(reader.store, pull.repository_id, pull.head)
    if thread.invited:  # Its checks may be older than the installation.
        on_head += fetch_results(reader, pull.head, lambda _: True, None)
    on_head = [it for it in on_head if config.watches_check(it.name)]
    # A check may have finished before the pull request was opened.
    unread = [ReadLog(pull.repository_id, result.id) for result in on_head if config.needs_log(result)]
    reader.found.extend(unread)
    current = latest_attempts([result for result in on_head if not config.needs_log(result)])
    named = [
        it for it in checks.with_ids(reader.store, pull.repository_id, thread.checks) if config.watches_check(it.name)
    ]
    named = [current.get(check, result) for check, result in latest_attempts(named).items()]
    return tuple(current.values()), tuple(named), bool(unread)


def _in_checks(reader: Reader, results: list[CheckResult]) -> Iterator[Entry]:
    runs = runs_of(reader, sorted(results, key=lambda result: result.check))
    for run in runs.values():
        yield from (Entry(failure, (Place("check", run.result.url, result=run.result),)) for failure in run.failures)


def _in_diff(reader: Reader, pull: Pull, files: Sequence[ChangedFile]) -> Iterator[Entry]:
    url = f"{reader.repository.html_url}/pull/{pull.number}/files"
    for file in files if "diffs" in reader.config.watch else ():
        yield from (Entry(it, (Place("diff", url, file.filename),)) for it in failures_in(added_text(file.patch)))


def _old_commit(entry: Entry, pull: Pull) -> str | None:
    commits = {result.sha for result in entry.results}
    return None if not commits or pull.head.sha in commits else min(commits)


def _judged(reader: Reader, pull: StoredPull, facts: PullFacts, *, knows_diff: bool) -> PullFacts:
    wanted = {result.check for entry in facts.entries for result in entry.results}
    if not wanted:
        return facts
    history = history_of(reader, pull, wanted)
    if history is None:
        return replace(facts, state=replace(facts.state, awaits_logs=True, awaits_base=True))
    if not knows_diff:  # Then nothing shows that it left a flaky failure's frames alone.
        history = replace(history, both_ways=())
    entries = [replace(entry, verdict=judge(entry, history)) if entry.results else entry for entry in facts.entries]
    entries.sort(key=lambda entry: (entry.rank, not entry.failure.is_crash))
    is_final = all(check in history.base and history.base[check].result.sha == pull.base for check in wanted)
    return PullFacts(replace(facts.state, awaits_base=not is_final), entries)


def _problems(reader: Reader, pull: Pull, files: Sequence[ChangedFile]) -> tuple[Problem, ...]:
    if not any(file.filename == CONFIG_PATH and file.status != "removed" for file in files):
        return ()
    try:
        parse_config(reader.tracker.file(CONFIG_PATH, pull.head.sha) or b"")
    except ConfigError as error:
        return error.problems
    return ()
