"""Installations, repositories and their default branches."""

from __future__ import annotations

from bot.config import CONFIG_PATH
from bot.flows.deliveries.event import Event
from bot.flows.deliveries.router import Router
from bot.flows.services import Services
from bot.flows.upkeep.configuring import configure_later
from bot.flows.upkeep.installing import drop_repository, enter, sync_installation, uninstall
from bot.registry.submodules import GITMODULES
from bot.registry.workspace import schedule_reconcile
from bot.store import repositories, reverts, threads

router = Router()


@router.on("installation", "created", "unsuspend", "new_permissions_accepted")
@router.on("installation_repositories", "added", "removed")
def note_installation(event: Event, services: Services) -> None:
    sync_installation(services, event.installation, event.at)


@router.on("installation", "deleted")
def forget_installation(event: Event, services: Services) -> None:
    uninstall(services, event.installation)


@router.on("repository", "renamed", "transferred", "privatized", "publicized", "edited", "unarchived")
def note_repository(event: Event, services: Services) -> None:
    if event.repository and event.action == "privatized":  # Hidden at once, even if GitHub cannot be asked now.
        with services.database.write() as connection:
            repositories.change(connection, event.repository.id, private=True)
            schedule_reconcile(connection, services.jobs, threads.linking(connection, event.repository.id))
    workspace = enter(event, services, refresh=True)
    with workspace.database.write() as connection:
        configure_later(connection, workspace.jobs, workspace.repository.id)


@router.on("repository", "deleted")
def forget_repository(event: Event, services: Services) -> None:
    if event.repository:
        drop_repository(services, event.repository.id)


@router.on("push")
def note_push(event: Event, services: Services) -> None:
    """A push to the default branch can change the config, move a submodule past a fix, or revert one."""
    workspace = enter(event, services)
    repository = workspace.repository.id
    with workspace.database.write() as connection:
        if event.touches(CONFIG_PATH) or event.touches(GITMODULES):
            configure_later(connection, workspace.jobs, repository)
        for upstream in repositories.upstreams_of(connection, repository):
            if upstream.submodule and event.touches(upstream.submodule):
                waiting = threads.showing_a_fix(connection, upstream.repository.id)
                schedule_reconcile(
                    connection, workspace.jobs, [address for address in waiting if address[0] == repository]
                )
        reverts.add(connection, repository, event.reverts)
        if event.reverts:
            schedule_reconcile(connection, workspace.jobs, threads.showing_a_fix(connection, repository, event.reverts))
