"""Runs a job once, and settles what becomes of it if it fails: wait, try again, give up or park."""

from __future__ import annotations

import logging
import random
import time
from collections.abc import Callable
from dataclasses import asdict, replace

from bot import logs, metrics
from bot.github.errors import RateLimitError, RefusedError, UnavailableError
from bot.model.secrets import redact
from bot.runners.server.jobs.job import Job, Jobs
from bot.store import parked
from bot.store.database import OUTAGES, Connection, Database

log = logging.getLogger(__name__)

# Seconds before each retry. The first three ride out a hiccup; the rest, half a day's outage.
RETRY_DELAYS = (1, 4, 12, 30, 60, 300, 900, 3600, 3 * 3600, 6 * 3600)
QUICK_RETRIES = 3
PARKED = "parked: see `dejacrash jobs list`"
_DATABASE_WAIT_SECONDS = 2


def attempt(job: Job, run: Callable[[Job], None], database: Database, jobs: Jobs) -> None:
    with logs.context(delivery=job.delivery, job=job.kind):
        metrics.JOBS.labels(job.kind, _run(job, run, database, jobs)).inc()


def _run(job: Job, run: Callable[[Job], None], database: Database, jobs: Jobs) -> str:
    try:
        run(job)
    except RateLimitError as limit:
        # Everything that waits for one limit would otherwise wake at once, only to wait again.
        delay = limit.seconds + random.uniform(0, min(600, 2**job.deferrals))
        log.info("deferred", extra={"cause": str(limit)})
        deferred = replace(job, deferrals=min(job.deferrals + 1, 10))
        _store(database, lambda connection: jobs.add(connection, deferred, delay=delay))
        return "deferred"
    except RefusedError as error:
        log.warning("gave up", extra={"cause": str(error)})
        return "refused"
    except UnavailableError as error:
        return _retry(job, error, QUICK_RETRIES if job.recurs else len(RETRY_DELAYS), database, jobs)
    except OUTAGES as error:
        return _retry(job, error, len(RETRY_DELAYS), database, jobs)
    except Exception as error:
        log.exception("job failed unexpectedly")
        return _retry(job, error, QUICK_RETRIES, database, jobs)
    return "done"


def _retry(job: Job, error: Exception, retries: int, database: Database, jobs: Jobs) -> str:
    cause = redact(logs.first_line(error))
    if job.failures < retries:
        again, delay = replace(job, failures=job.failures + 1), RETRY_DELAYS[job.failures]
        _store(database, lambda connection: jobs.add(connection, again, delay=delay))
        log.warning("will retry", extra={"cause": cause, "seconds": delay})
        return "retried"
    if job.recurs:
        log.warning("left for its next run", extra={"cause": cause})
        return "dropped"
    _store(database, lambda connection: parked.add(connection, asdict(job), cause, time.time()))
    log.error(PARKED, extra={"cause": cause})
    return "parked"


def _store(database: Database, write: Callable[[Connection], None]) -> None:
    """Waits out an outage. The job must not just run again here, since by then it may be another worker's."""
    while True:
        try:
            with database.write() as connection:
                return write(connection)
        except OUTAGES as error:
            log.warning("waiting for the database", extra={"cause": logs.first_line(error)})
            time.sleep(_DATABASE_WAIT_SECONDS)
