"""What recurs: recovering failed deliveries, polling upstreams, and pruning."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from itertools import takewhile

from bot.flows.deliveries.intake import Intake, MalformedError
from bot.flows.services import Services
from bot.flows.upkeep.backfill import backfill_later, lane_of, reread_if_stale
from bot.flows.upkeep.configuring import configure_later
from bot.flows.upkeep.installing import sync_installation
from bot.github.errors import NotFoundError
from bot.github.types import Delivery
from bot.registry import examples, homes
from bot.registry.workspace import schedule_reconcile
from bot.runners.server.jobs.job import Job, Queue
from bot.store import bookmarks, checks, job_table, pending_commands, repositories, threads

log = logging.getLogger(__name__)

DAY = 86_400
# Seconds between turns.
PERIODS = {"recover-deliveries": 300, "poll-upstreams": 600, "tidy": DAY}
JOB_DAYS = 7  # Longer than GitHub lets a delivery be sent again, since pruning forgets its id.
RESULT_DAYS = 45  # Longer than a verdict looks back.
_LATE_SECONDS = 15 * 60  # A delivery can show in GitHub's list this long after its time.


def recover_deliveries(services: Services, intake: Intake) -> None:
    """GitHub never sends a failed delivery again. Reading its payload works even while the webhook is unreachable."""
    started = time.time()
    with services.database.read() as connection:
        since = bookmarks.get(connection, "deliveries") - _LATE_SECONDS
    recent = list(takewhile(lambda delivery: delivery.delivered_at >= since, services.app.deliveries()))
    settled = {delivery.guid for delivery in recent if delivery.status == "OK"}
    for delivery in reversed(recent):
        if delivery.guid in settled or not intake.router.handles(delivery.event, delivery.action):
            continue
        settled.add(delivery.guid)
        with services.database.read() as connection:
            is_stored = job_table.has(connection, delivery.guid)
        if not is_stored and (job := _recovered(services, intake, delivery)):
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


def poll_upstreams(services: Services, _: Job) -> None:
    """Upstreams send no webhooks. This also runs at every start, which is when an upgrade shows."""
    with services.database.write() as connection:
        followed = repositories.followed(connection)
        for repository in repositories.every(connection):
            if repository.reading or not job_table.in_lane(connection, lane_of(repository.id)):
                reread_if_stale(connection, services.jobs, repository)
            is_due = not repository.history_read if repository.installation else repository.id in followed
            if is_due and not job_table.in_lane(connection, lane_of(repository.id)):
                backfill_later(connection, services.jobs, repository.id, recurs=True)


def tidy(services: Services, prune_jobs: Callable[[float], None]) -> None:
    now = time.time()
    prune_jobs(now - JOB_DAYS * DAY)
    while _prune_results(services, now - RESULT_DAYS * DAY):
        pass
    with services.database.write() as connection:
        pending_commands.prune(connection, now - RESULT_DAYS * DAY)
        held = repositories.installations(connection)
    _revisit_unfollowed(services)
    listed = set(services.app.installations())
    with services.database.write() as connection:
        for installation in held | listed:
            args = {"installation": installation, "at": now}
            services.jobs.add(
                connection, Job("resync", Queue.BACKGROUND, f"installation:{installation}", args, recurs=True)
            )


def resync(services: Services, job: Job) -> None:
    """Catches up on whatever webhooks never told us."""
    with services.database.read() as connection:
        before = repositories.of_installation(connection, job.args["installation"])
    sync_installation(services, job.args["installation"], job.args["at"])
    with services.database.write() as connection:
        for repository in before:
            configure_later(connection, services.jobs, repository.id)


def _prune_results(services: Services, before: float) -> bool:
    with services.database.write() as connection:
        old = checks.take_older(connection, before, most=500)
        for repository in {result.repository_id for result in old}:
            sources = [result.source for result in old if result.repository_id == repository]
            examples.forget(connection, repository, sources=sources)
    return bool(old)


def _revisit_unfollowed(services: Services) -> None:
    """Nothing polls a repository that is only linked to: its replies look for themselves. Without any, it goes."""
    with services.database.write() as connection:
        followed = repositories.followed(connection)
        for repository in repositories.every(connection):
            if repository.installation or repository.id in followed:
                continue
            if linking := threads.linking(connection, repository.id):
                schedule_reconcile(connection, services.jobs, linking)
            else:
                homes.forget(connection, services.jobs, repository.id)
