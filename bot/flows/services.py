"""What every job needs, and the way from there into one repository."""

from __future__ import annotations

from dataclasses import dataclass

from bot.flows.pacing import Pacer
from bot.github.api import Api
from bot.github.app import App
from bot.github.writer import Writer
from bot.registry.workspace import Workspace
from bot.runners.server.jobs.job import Jobs
from bot.store import repositories
from bot.store.database import Database
from bot.store.repositories import Repository


@dataclass(frozen=True)
class Services:
    database: Database
    jobs: Jobs
    app: App
    settle_seconds: float
    writes_per_minute: float | None = None

    def api(self, installation: int) -> Api:
        return self.app.installed(installation, Pacer(self.database, installation, self.writes_per_minute))

    def installed(self, repository_id: int) -> Workspace | None:
        """None once the App has been taken off it."""
        with self.database.read() as connection:
            repository = repositories.get(connection, repository_id)
        return self.workspace(repository, repository.installation) if repository and repository.installation else None

    def workspace(self, repository: Repository, installation: int) -> Workspace:
        foreign = installation != repository.installation
        return Workspace(self.database, self.jobs, self.api(installation), repository, foreign)


def writer_for(workspace: Workspace) -> Writer:
    return Writer(workspace.api, workspace.repository.id, workspace.config.dry_run)
