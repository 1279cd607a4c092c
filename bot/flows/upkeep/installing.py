"""Follows which repositories the App is installed on."""

from __future__ import annotations

import logging
from dataclasses import replace

from bot.flows.deliveries.event import Event
from bot.flows.services import Services
from bot.flows.upkeep.configuring import configure_later, configured
from bot.github.app import repositories_of
from bot.github.errors import NotFoundError
from bot.github.tracker import Tracker
from bot.github.types import RepositoryInfo
from bot.registry import homes
from bot.registry.workspace import Workspace
from bot.store import installations, repositories
from bot.store.database import Connection
from bot.store.repositories import Repository

log = logging.getLogger(__name__)


def enter(event: Event, services: Services, *, refresh: bool = False) -> Workspace:
    """The event's repository. A payload can be late, so where it differs from what we hold, GitHub is asked."""
    assert event.repository
    told = event.repository
    with services.database.read() as connection:
        held = repositories.get(connection, told.id)
    expected = (event.installation, told.full_name, told.private, told.default_branch)
    if refresh or held is None or (held.installation, held.name, held.private, held.default_branch) != expected:
        info = Tracker(services.api(event.installation), told.id).repository()
        # A token reads any public repository, so only the App can say that it is still installed on this one.
        installation = services.app.installation_on(info.full_name)
        if installation is None:
            raise NotFoundError(404, "The App is no longer installed on this repository.")
        with services.database.write() as connection:
            held = _adopt(connection, services, info, installation, event.at)
    elif event.at < (held.first_heard_at or 0):
        with services.database.write() as connection:
            repositories.heard_of(connection, held.id, event.at)
    return configured(services.workspace(held, held.installation or event.installation))


def sync_installation(services: Services, installation: int, at: float) -> None:
    """Makes our list of its repositories GitHub's."""
    with services.database.read() as connection:
        held = repositories.of_installation(connection, installation)
    try:
        listed = repositories_of(services.api(installation))
    except NotFoundError:
        listed = []
    for info in listed:
        with services.database.write() as connection:
            _adopt(connection, services, info, installation, at)
    listed_ids = {info.id for info in listed}
    for repository in held:
        # Lessons cannot be read again, so nothing is deleted on one answer's word. It may only have changed owner.
        if repository.id not in listed_ids and services.app.installation_on(repository.name) is None:
            drop_repository(services, repository.id)


def uninstall(services: Services, installation: int) -> None:
    with services.database.read() as connection:
        held = repositories.of_installation(connection, installation)
    for repository in held:
        drop_repository(services, repository.id)
    with services.database.write() as connection:
        installations.remove(connection, installation)


def drop_repository(services: Services, repository: int) -> None:
    """Deletes its data. Whoever follows it reads its public tracker anew."""
    with services.database.write() as connection:
        followers = repositories.followers_of(connection, repository)
        homes.forget(connection, services.jobs, repository)
        for follower in followers:
            configure_later(connection, services.jobs, follower.id)
    log.info("deleted a repository's data", extra={"repository": repository})


def _adopt(
    connection: Connection, services: Services, info: RepositoryInfo, installation: int, at: float
) -> Repository:
    repository = homes.remember(connection, services.jobs, info)
    repositories.heard_of(connection, info.id, at)
    if repository.installation != installation:
        repositories.change(connection, info.id, installation=installation)
        configure_later(connection, services.jobs, info.id)
    return replace(repository, installation=installation, first_heard_at=min(at, repository.first_heard_at or at))
