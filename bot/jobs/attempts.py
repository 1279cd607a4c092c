"""Runs a job once, and settles what becomes of it if it fails: wait, try again, give up or park."""

from __future__ import annotations

import logging
import random
import time
from collections.abc import Callable
from dataclasses import asdict, replace

from bot import logs, metrics
from bot.github.errors import RateLimitError, RefusedError, UnavailableError
from bot.jobs.job import Job, Jobs
from bot.model.secrets import redact
from bot.store import parked
from bot.store.database import OUTAGES, Database

log = logging.getLogger(__name__)

# Seconds before each retry. The first three ride out a hiccup; the rest, half a day's outage.
RETRY_DELAYS = (1, 4, 12, 30, 60, 300, 900, 3600, 3 * 3600, 6 * 3600)
QUICK_RETRIES = 3
_DATABASE_WAIT_SECONDS = 2


def attempt(job: Job, run: Callable[[Job], None], database: Database, jobs: Jobs) -> None:
    with logs.context(delivery=job.delivery, job=job.kind):
        while True:
            try:
                outcome = _run(job, run, database, jobs)
            except OUTAGES as error:
                # With no database there is nowhere to store a retry, so the job keeps its place and waits.
                log.warning("waiting for the database", extra={"cause": logs.first_line(error)})
                time.sleep(_DATABASE_WAIT_SECONDS)
            else:
                metrics.JOBS.labels(job.kind, outcome).inc()
                return


def _run(job: Job, run: Callable[[Job], None], database: Database, jobs: Jobs) -> str:
    try:
        run(job)
    except RateLimitError as limit:
        # Everything that waits for one limit would otherwise wake at once, only to wait again.
        delay = limit.seconds + random.uniform(0, min(600, 2**job.deferrals))
        log.info("deferred", extra={"cause": str(limit)})
        with database.write() as connection:
            jobs.add(connection, replace(job, deferrals=min(job.deferrals + 1, 10)), delay=delay)
        return "deferred"
    except RefusedError as error:
        log.warning("gave up", extra={"cause": str(error)})
        return "refused"
    except UnavailableError as error:
        return _retry(job, error, QUICK_RETRIES if job.recurs else len(RETRY_DELAYS), database, jobs)
    except Exception as error:
        expected = isinstance(error, OUTAGES)
        if not expected:
            log.exception("job failed unexpectedly")
        return _retry(job, error, len(RETRY_DELAYS) if expected else QUICK_RETRIES, database, jobs)
    return "done"


def _retry(job: Job, error: Exception, retries: int, database: Database, jobs: Jobs) -> str:
    cause = redact(logs.first_line(error))
    with database.write() as connection:
        if job.failures < retries:
            jobs.add(connection, replace(job, failures=job.failures + 1), delay=RETRY_DELAYS[job.failures])
            log.warning("will retry", extra={"cause": cause, "seconds": RETRY_DELAYS[job.failures]})
            return "retried"
        if job.recurs:
            log.warning("left for its next turn", extra={"cause": cause})
            return "dropped"
        parked.add(connection, asdict(job), cause, time.time())
    log.error("parked: see `dejacrash jobs list`", extra={"cause": cause})
    return "parked"
