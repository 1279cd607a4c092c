"""Stores pull requests, check results and the failures in their logs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bot.actions import ReadLog, Reconcile, RecordLog, RecordPull, RecordResult, Task
from bot.config.stored import config_of
from bot.model.check import CheckResult, Log
from bot.model.sighting import Sighting
from bot.store import checks, examples, threads
from bot.store.database import Connection


def record_pull(connection: Connection, change: RecordPull) -> None:
    checks.note_pull(connection, change.pull)


def record_result(connection: Connection, change: RecordResult) -> Sequence[Task]:
    result = checks.add(connection, change.result)
    if change.reads_log and result.log == Log.UNREAD:
        return [ReadLog(result.repository_id, result.id, change.pulls)]
    return _affected(connection, result, change.pulls) if change.is_news or change.reads_log else []


def record_log(connection: Connection, change: RecordLog) -> list[Reconcile]:
    """These sightings are examples of nothing: a log, which a fork may have written, never adds to the registry."""
    result, rules = change.result, config_of(change.repository).frame_rules
    seen = [
        Sighting(result.repository_id, result.source, it, result.completed_at, url=result.url) for it in change.failures
    ]
    examples.record(connection, result.repository_id, result.source, seen, rules)
    checks.set_log(connection, result, change.state)
    return _affected(connection, result, change.pulls)


def _affected(connection: Connection, result: CheckResult, pulls: Iterable[int]) -> list[Reconcile]:
    """The pull requests whose reply this result can change. Most passes change none."""
    repository = result.repository_id
    heads = {*pulls, *(pull.number for pull in checks.pulls_with_head(connection, repository, result.sha))}
    attempts = checks.on_commit(connection, repository, result.sha) if heads else []
    if all(it.passed and it.log == Log.UNREAD for it in attempts if it.check == result.check):
        heads = {number for number in heads if threads.get(connection, repository, number).checks}
    judged = checks.pulls_judged_by(connection, result) if result.branch else []
    return [Reconcile(repository, number, settles=True) for number in {*heads, *judged}]
