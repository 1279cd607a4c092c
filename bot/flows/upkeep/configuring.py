"""Brings a repository's config and its upstreams up to date with its default branch."""

from __future__ import annotations

import hashlib
import logging
from dataclasses import replace

from bot.config import CONFIG_PATH, ConfigError, parse_config
from bot.flows.services import Services
from bot.flows.upkeep.backfill import backfill_later, reread_if_stale
from bot.github.errors import GitHubError, RateLimitError
from bot.model.reference import Reference
from bot.registry import homes
from bot.registry.submodules import GITMODULES, submodules
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.job import Job, Jobs, Queue
from bot.store import repositories
from bot.store.database import Connection
from bot.store.repositories import Repository

log = logging.getLogger(__name__)

_MOST_UPSTREAMS = 50


def configure_later(connection: Connection, jobs: Jobs, repository: int) -> None:
    jobs.add(connection, Job("configure", Queue.THREADS, f"config:{repository}", {"repository": repository}))


def configure(services: Services, job: Job) -> None:
    if workspace := services.installed(job.args["repository"]):
        workspace = _load(workspace, replacing=True)
        with workspace.database.write() as connection:
            backfill_later(connection, workspace.jobs, workspace.repository.id)
        _follow_upstreams(workspace)


def configured(workspace: Workspace) -> Workspace:
    """Nothing is decided for a repository before its config has been looked for."""
    return workspace if workspace.repository.config_revision else _load(workspace, replacing=False)


def _load(workspace: Workspace, *, replacing: bool) -> Workspace:
    repository = workspace.repository
    content = workspace.tracker.file(CONFIG_PATH, repository.default_branch) or b""
    values: dict[str, object] = {"config_revision": hashlib.sha256(content).hexdigest()[:16]}
    try:
        values |= {"config": parse_config(content).model_dump_json(exclude_defaults=True), "config_error": None}
    except ConfigError as error:
        values["config_error"] = str(error)
        log.warning(f"{CONFIG_PATH} is broken, so the last good one stays in force", extra={"cause": str(error)})
    with workspace.database.write() as connection:
        if replacing or not (repositories.get(connection, repository.id) or repository).config_revision:
            repositories.change(connection, repository.id, **values)
        repository = repositories.get(connection, repository.id) or repository
        reread_if_stale(connection, workspace.jobs, repository)
    return replace(workspace, repository=repository)


def _follow_upstreams(workspace: Workspace) -> None:
    """An upstream that fails does not keep the others from being followed."""
    repository, config = workspace.repository, workspace.config
    text = (workspace.tracker.file(GITMODULES, repository.default_branch) or b"").decode("utf-8-sig", "replace")
    wanted: dict[str, str | None] = {upstream.repo: None for upstream in config.upstreams}
    wanted |= {
        name: path
        for path, name in submodules(text, repository.name, repository.origin).items()
        if config.follows_submodule(path)
    }
    followed: dict[int, str | None] = {}
    failure: GitHubError | None = None
    for name, path in list(wanted.items())[:_MOST_UPSTREAMS]:
        try:
            upstream = _find(workspace, name, is_submodule=path is not None)
        except RateLimitError:
            raise
        except GitHubError as error:
            with workspace.database.read() as connection:
                failure, upstream = error, homes.stored_home(connection, repository, Reference(name))
        if upstream and upstream.id != repository.id:
            followed[upstream.id] = path or followed.get(upstream.id)
    with workspace.database.write() as connection:
        repositories.follow(connection, repository.id, followed)
        for upstream_id in followed:
            backfill_later(connection, workspace.jobs, upstream_id)
    if failure:
        raise failure


def _find(workspace: Workspace, name: str, *, is_submodule: bool) -> Repository | None:
    info = homes.find_public(workspace, name)
    if info and info.parent_name and is_submodule:  # A vendored fork's bugs are filed with its parent.
        info = homes.find_public(workspace, info.parent_name)
    if info is None:
        return None
    with workspace.database.write() as connection:
        return homes.remember(connection, workspace.jobs, info)
