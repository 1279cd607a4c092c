"""`GET /healthz` and `GET /metrics`."""

from __future__ import annotations

import asyncio
import hmac
import time
from collections import Counter

from aiohttp import web
from cachetools.func import ttl_cache
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from bot.runners.server.jobs.job import Queue
from bot.runners.server.jobs.queue import JobQueue
from bot.runners.server.web.state import SITE
from bot.store import bookmarks, parked, repositories
from bot.store.database import OUTAGES, Database, DatabaseError

_WAIT_SECONDS = 4


async def healthz(request: web.Request) -> web.Response:
    try:
        pending = await asyncio.wait_for(asyncio.to_thread(_pending, request.app[SITE].jobs), _WAIT_SECONDS)
    except (TimeoutError, DatabaseError, *OUTAGES):
        return web.json_response({"error": "The database does not answer, or takes no writes."}, status=503)
    return web.json_response({"pending": pending})


async def metrics(request: web.Request) -> web.Response:
    site = request.app[SITE]
    if site.settings.metrics_token is None:
        return web.Response(status=404, text="Set DEJACRASH_METRICS_TOKEN to serve metrics.\n")
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if not hmac.compare_digest(given, f"Bearer {site.settings.metrics_token}".encode()):
        return web.Response(
            status=401, text="The bearer token is missing or wrong.\n", headers={"WWW-Authenticate": "Bearer"}
        )
    return web.Response(
        body=await asyncio.to_thread(_exposition, site.jobs), headers={"Content-Type": CONTENT_TYPE_LATEST}
    )


def _pending(jobs: JobQueue) -> int:
    _try_writing(jobs.database)
    return len(jobs.pending())


@ttl_cache(ttl=1)  # Anyone can ask, so a success is remembered.
def _try_writing(database: Database) -> None:
    """A database on a full disk still answers every read."""
    with database.write_to_disk() as connection:
        bookmarks.move(connection, "healthz", time.time())


def _exposition(jobs: JobQueue) -> bytes:
    """This process's counters, and what the database says of all processes."""
    shared = CollectorRegistry()
    up = Gauge("dejacrash_database_up", "Whether the database answers and takes writes.", registry=shared)
    try:
        _try_writing(jobs.database)
        pending, longest = Counter(row.queue_name for row in jobs.pending()), jobs.longest_waits()
        parked_jobs, installations = (
            parked.every(jobs.database.reader),
            repositories.installations(jobs.database.reader),
        )
    except (DatabaseError, *OUTAGES):
        return generate_latest() + generate_latest(shared)
    up.set(1)
    by_queue = Gauge("dejacrash_jobs_pending", "Jobs that are queued, running or delayed.", ["queue"], registry=shared)
    waits = Gauge("dejacrash_jobs_wait_seconds", "The longest wait of a job that is due.", ["queue"], registry=shared)
    for queue in Queue:
        by_queue.labels(queue).set(pending.get(queue, 0))
        waits.labels(queue).set(longest.get(queue, 0))
    Gauge("dejacrash_jobs_parked", "Jobs that kept failing.", registry=shared).set(len(parked_jobs))
    Gauge("dejacrash_installations", "Installations with a repository.", registry=shared).set(len(installations))
    return generate_latest() + generate_latest(shared)
