"""Background work on a registry: reading a tracker's history, and reading stored excerpts again."""

from __future__ import annotations

import logging
import time
from dataclasses import replace

from bot.flows.services import Services
from bot.github.errors import NotFoundError
from bot.registry import homes
from bot.registry.history import read_history
from bot.registry.reading import current_reading, read_again
from bot.registry.workspace import Workspace, schedule_reconcile
from bot.runners.server.jobs.job import Job, Jobs, Queue
from bot.store import repositories, threads
from bot.store.database import Connection
from bot.store.repositories import Repository

log = logging.getLogger(__name__)

_SHARE_FOR_LIVE_EVENTS = 0.5  # Of the hourly quota. History waits for the next hour rather than touch it.
_TURN_SECONDS = 15  # After this long, other repositories get their turn.


def lane_of(repository: int) -> str:
    return f"registry:{repository}"


def backfill_later(connection: Connection, jobs: Jobs, repository: int, *, recurs: bool = False) -> None:
    jobs.add(
        connection, Job("backfill", Queue.BACKGROUND, lane_of(repository), {"repository": repository}, recurs=recurs)
    )


def backfill(services: Services, job: Job) -> None:
    """Reads whatever is new in a tracker: at first all of it, and in a poll mostly nothing."""
    workspace = _reader(services, job.args["repository"])
    if workspace is None or (workspace.foreign and not _is_still_public(workspace)):
        return
    deadline = time.monotonic() + _TURN_SECONDS
    for page in read_history(workspace):
        sparing = page.share_left < _SHARE_FOR_LIVE_EVENTS
        if page.next_page and (sparing or time.monotonic() > deadline):
            with services.database.write() as connection:
                services.jobs.add(connection, replace(job, failures=0), delay=page.seconds_to_reset if sparing else 0)
            return
    if not workspace.repository.history_read:
        _finish(workspace)


def reread_if_stale(connection: Connection, jobs: Jobs, repository: Repository) -> None:
    if repository.reading != (reading := current_reading(repository)):
        args = {"repository": repository.id, "reading": reading, "after": 0}
        jobs.add(connection, Job("reread", Queue.BACKGROUND, lane_of(repository.id), args))
        # Until it is through, the index is of no one reading, not even the old one should the config go back.
        repositories.change(connection, repository.id, reading=None)


def reread(services: Services, job: Job) -> None:
    """It asks for a look at no thread, so an upgrade brings no old thread a comment."""
    with services.database.read() as connection:
        repository = repositories.get(connection, job.args["repository"])
    if repository is None or repository.reading or current_reading(repository) != job.args["reading"]:
        return
    after, deadline = job.args["after"], time.monotonic() + _TURN_SECONDS
    while after is not None and time.monotonic() < deadline:
        after = read_again(services.database, repository, after)
    with services.database.write() as connection:
        if after is not None:
            services.jobs.add(connection, replace(job, args={**job.args, "after": after}))
        elif (now := repositories.get(connection, repository.id)) and current_reading(now) == job.args["reading"]:
            repositories.change(connection, repository.id, reading=job.args["reading"])


def _reader(services: Services, repository_id: int) -> Workspace | None:
    """An upstream is read once for all who follow it, with the token of one of them."""
    with services.database.read() as connection:
        repository = repositories.get(connection, repository_id)
        readers = [repository, *repositories.followers_of(connection, repository_id)] if repository else []
    tokens = [reader.installation for reader in readers if reader.installation]
    if repository is None or not tokens:
        return None
    # Followers take turns by the hour, so that none pays alone and a suspended one stops nothing for long.
    return services.workspace(repository, repository.installation or tokens[int(time.time() // 3600) % len(tokens)])


def _is_still_public(workspace: Workspace) -> bool:
    if workspace.api.credentials:
        workspace.api.credentials.token()  # Fetched first, since a 404 for the token says nothing of the upstream.
    try:
        info = workspace.tracker.repository()
    except NotFoundError:
        info = None
    with workspace.database.write() as connection:
        if info is None or info.private:
            homes.forget(connection, workspace.jobs, workspace.repository.id)
            return False
        homes.remember(connection, workspace.jobs, info)
    return True


def _finish(workspace: Workspace) -> None:
    """Threads that were answered from an incomplete index get a second look."""
    repository = workspace.repository.id
    with workspace.database.write() as connection:
        repositories.change(connection, repository, history_read=True)
        for reader in (repository, *(follower.id for follower in repositories.followers_of(connection, repository))):
            schedule_reconcile(
                connection, workspace.jobs, [(reader, number) for number in threads.provisional(connection, reader)]
            )
    log.info("read a tracker's history", extra={"repository": repository})
