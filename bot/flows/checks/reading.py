"""Reads the log of one check, of any size, and stores the failures in it."""

from __future__ import annotations

import logging
from collections.abc import Iterable

from bot.flows.checks.log_rules import RuleWatcher
from bot.flows.checks.results import announce
from bot.flows.services import Services
from bot.github.download import download
from bot.github.errors import NotFoundError, RateLimitError, RefusedError, UnavailableError
from bot.model.check import CheckResult, Log
from bot.model.failure import Failure
from bot.model.secrets import redact_failure
from bot.model.sighting import Sighting
from bot.parse import read_stream
from bot.registry import examples
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.attempts import QUICK_RETRIES
from bot.runners.server.jobs.job import Job
from bot.store import checks

log = logging.getLogger(__name__)


def read_log(services: Services, job: Job) -> None:
    if (workspace := services.installed(job.args["repository"])) is None:
        return
    with workspace.database.read() as connection:
        found = checks.with_ids(connection, workspace.repository.id, [job.args["check"]])
    if not found or found[0].log in (Log.READ, Log.CUT):
        return
    try:
        state, failures = _failures(workspace, found[0])
    except RateLimitError:
        raise
    except Exception as error:
        if isinstance(error, NotFoundError) and error.status == 404 and job.failures < QUICK_RETRIES:
            raise UnavailableError("the log is not there yet") from None
        # The reply does not wait out a long outage. If a later try succeeds, it is updated.
        if isinstance(error, RefusedError) or job.failures == QUICK_RETRIES:
            _store(services, workspace, job, found[0], Log.UNREADABLE, [])
        raise
    _store(services, workspace, job, found[0], state, failures)


def _failures(workspace: Workspace, result: CheckResult) -> tuple[Log, list[Failure]]:
    watcher = RuleWatcher(() if result.passed else workspace.config.known)
    reading = read_stream(watcher.watch(_chunks(workspace, result)))
    log.info("read a log", extra={"check": result.id, "failures": len(reading.failures), "omitted": reading.omitted})
    failures = [redact_failure(failure) for failure in (*reading.failures, *watcher.failures)]
    return Log.CUT if reading.omitted else Log.READ, failures


def _chunks(workspace: Workspace, result: CheckResult) -> Iterable[bytes]:
    tracker = workspace.tracker
    if result.app == "github-actions":
        return download(tracker.log_address(result.id))
    notes = [text for note in tracker.annotations(result.id) for text in (note.message, note.raw_details)]
    return ["\n\n".join([*tracker.check_output(result.id), *notes]).encode(errors="replace")]


def _store(
    services: Services, workspace: Workspace, job: Job, result: CheckResult, state: Log, failures: list[Failure]
) -> None:
    """These sightings are examples of nothing: a log, which a fork may have written, never adds to the registry."""
    seen = [Sighting(result.repository_id, result.source, it, result.completed_at, url=result.url) for it in failures]
    with workspace.database.write() as connection:
        examples.record(connection, result.repository_id, result.source, seen, workspace.config.frame_rules)
        checks.set_log(connection, result, state)
        announce(connection, workspace, result, job.args["pulls"], services.settle_seconds)
