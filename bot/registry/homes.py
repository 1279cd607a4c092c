"""Keeps the list of repositories whose issues we hold, and says which of them another may see."""

from __future__ import annotations

import logging

from bot.github.errors import RefusedError
from bot.github.tracker import find_repository
from bot.github.types import RepositoryInfo
from bot.model.reference import Reference
from bot.registry import examples
from bot.registry.reading import current_reading
from bot.registry.workspace import Workspace, schedule_reconcile
from bot.runners.server.jobs.job import Jobs
from bot.store import repositories, threads
from bot.store.database import Connection
from bot.store.repositories import Repository

log = logging.getLogger(__name__)


def remember(connection: Connection, jobs: Jobs, info: RepositoryInfo) -> Repository:
    before = repositories.get(connection, info.id)
    described = Repository(info.id, info.full_name, info.private, info.html_url, info.default_branch)
    repository = repositories.describe(connection, described)
    if before is None:
        repositories.change(connection, info.id, reading=current_reading(repository))
    elif (before.private, before.name) != (repository.private, repository.name):
        schedule_reconcile(connection, jobs, _linking_from_elsewhere(connection, info.id))
    return repository


def forget(connection: Connection, jobs: Jobs, repository: int) -> None:
    """Deletes all that we hold of it, and takes its issues out of other repositories' replies."""
    linking = _linking_from_elsewhere(connection, repository)
    examples.forget(connection, repository)
    repositories.remove(connection, repository)
    schedule_reconcile(connection, jobs, linking)


def stored_home(connection: Connection, viewer: Repository, reference: Reference) -> Repository | None:
    """The repository that `reference` points into, if we know it and `viewer` may see it."""
    if reference.url:
        return None
    home = repositories.named(connection, reference.repository) if reference.repository else viewer
    return home if home and (home.id == viewer.id or not home.private) else None


def find_home(workspace: Workspace, reference: Reference) -> Repository | None:
    """As `stored_home`, asking GitHub about a repository that is new to us."""
    with workspace.database.read() as connection:
        home = stored_home(connection, workspace.repository, reference)
    if home or not reference.repository:
        return home
    info = find_public(workspace, reference.repository)
    if info is None:
        return None
    with workspace.database.write() as connection:
        return remember(connection, workspace.jobs, info)


def find_public(workspace: Workspace, name: str) -> RepositoryInfo | None:
    try:
        info = find_repository(workspace.api, name)
    except RefusedError:
        info = None
    if info is None or info.private:
        log.info("a repository is missing or private, so its issues are not used", extra={"wanted": name})
        return None
    return info


def _linking_from_elsewhere(connection: Connection, repository: int) -> list[threads.Address]:
    return [address for address in threads.linking(connection, repository) if address[0] != repository]
