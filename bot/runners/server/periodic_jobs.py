"""What recurs: recovering failed deliveries, polling upstreams, and pruning."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Container, Iterator
from itertools import takewhile

from bot.actions import Backfill, Change, CheckReading, Configure, ForgetRepository, reconcile_all
from bot.github.errors import NotFoundError
from bot.github.types import Delivery
from bot.pipeline.old_threads import due_today
from bot.runners.server.installations import sync_installation
from bot.runners.server.intake import Intake, MalformedError
from bot.runners.server.jobs.job import Job, Queue
from bot.runners.server.services import Services, registry_lane
from bot.store import bookmarks, checks, downloads, examples, pending_commands, repositories, threads
from bot.store.database import Readable

log = logging.getLogger(__name__)

DAY = 86_400
# Seconds between turns.
PERIODS = {"recover-deliveries": 300, "poll-upstreams": 600, "tidy": DAY}
JOB_DAYS = 7  # Longer than GitHub lets a delivery be sent again, since pruning forgets its id.
RESULT_DAYS = 45  # Longer than a verdict looks back.
_LATE_SECONDS = 15 * 60  # A delivery can show in GitHub's list this long after its time.


def recover_deliveries(services: Services, intake: Intake, is_stored: Callable[[str], bool]) -> None:
    """GitHub never sends a failed delivery again. Reading its payload works even while the webhook is unreachable."""
    started = time.time()
    since = bookmarks.get(services.database.reader, "deliveries") - _LATE_SECONDS
    recent = list(takewhile(lambda delivery: delivery.delivered_at >= since, services.app.deliveries()))
    settled = {delivery.guid for delivery in recent if delivery.status == "OK"}
    for delivery in reversed(recent):
        if delivery.guid in settled or not intake.handles(delivery.event, delivery.action):
            continue
        settled.add(delivery.guid)
        if not is_stored(delivery.guid) and (job := _recovered(services, intake, delivery)):
            with services.database.write() as connection:
                services.jobs.add(connection, job, key=delivery.guid)
            log.info("recovered a failed delivery", extra={"delivery": delivery.guid})
    with services.database.write() as connection:
        bookmarks.move(connection, "deliveries", started)


def _recovered(services: Services, intake: Intake, delivery: Delivery) -> Job | None:
    try:
        return intake.job(delivery.event, delivery.guid, services.app.payload(delivery), delivery.delivered_at)
    except (NotFoundError, MalformedError) as error:
        log.warning("cannot recover a delivery", extra={"delivery": delivery.guid, "cause": str(error)})
        return None


def poll_upstreams(services: Services, busy_lanes: Container[str | None]) -> None:
    """Upstreams send no webhooks. This also runs at every start, which is when an upgrade shows."""
    with services.database.read() as connection:
        held, followed = repositories.every(connection), repositories.followed(connection)
    idle = [it for it in held if registry_lane(it.id) not in busy_lanes]
    due = [
        Backfill(it.id, recurs=True) for it in idle if (not it.history_read if it.installation else it.id in followed)
    ]
    services.commit([*(CheckReading(it.id) for it in held if it.reading or it in idle), *due])


def tidy(services: Services, prune_jobs: Callable[[float], None]) -> None:
    now = time.time()
    prune_jobs(now - JOB_DAYS * DAY)
    services.commit(due_today(services.database.reader, now))
    while _prune_results(services, now - RESULT_DAYS * DAY):
        pass
    with services.database.write() as connection:
        pending_commands.prune(connection, now - RESULT_DAYS * DAY)
        held = repositories.installations(connection)
    services.commit(list(_revisit_unfollowed(services.database.reader)))
    listed = set(services.app.installations())
    with services.database.write() as connection:
        for installation in held | listed:
            args = {"installation": installation, "at": now}
            services.jobs.add(
                connection, Job("resync", Queue.BACKGROUND, f"installation:{installation}", args, recurs=True)
            )


def resync(services: Services, job: Job) -> None:
    """Catches up on whatever webhooks never told us."""
    before = repositories.of_installation(services.database.reader, job.args["installation"])
    changes = sync_installation(services, job.args["installation"], job.args["at"])
    services.commit([*changes, *(Configure(repository.id) for repository in before)])


def _prune_results(services: Services, before: float) -> bool:
    with services.database.write() as connection:
        old = checks.take_older(connection, before, most=500)
        for repository in {result.repository_id for result in old}:
            sources = [result.source for result in old if result.repository_id == repository]
            examples.forget(connection, repository, sources=sources)
            downloads.forget(connection, repository, sources)
    return bool(old)


def _revisit_unfollowed(store: Readable) -> Iterator[Change]:
    """Nothing polls a repository that is only linked to: its replies look for themselves. Without any, it goes."""
    followed = repositories.followed(store)
    for repository in repositories.every(store):
        if not repository.installation and repository.id not in followed:
            linking = threads.linking(store, repository.id)
            yield from reconcile_all(linking) if linking else [ForgetRepository(repository.id)]
