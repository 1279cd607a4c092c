"""One repository, with the means to read it and to remember it."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from cachetools import LRUCache, cached

from bot.config import Config, ConfigError, parse_config
from bot.github.api import Api
from bot.github.errors import NotFoundError
from bot.github.tracker import Tracker
from bot.github.types import Issue, User
from bot.runners.server.jobs.job import Job, Jobs, Queue
from bot.store import repositories, threads
from bot.store.database import Connection, Database
from bot.store.repositories import Repository

log = logging.getLogger(__name__)

# An installation's threads share this many lanes, which is all that a busy one can take from the others.
_LANES = 4


@dataclass(frozen=True)
class Workspace:
    """Lives for one job."""

    database: Database
    jobs: Jobs
    api: Api
    repository: Repository
    foreign: bool = False  # Read with a token that belongs to another repository.
    _roles: dict[str, bool] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(self.api, self.repository.id, self.foreign)

    @property
    def config(self) -> Config:
        return config_of(self.repository)

    def visit(self, other: Repository) -> Workspace:
        return self if other.id == self.repository.id else replace(self, repository=other, foreign=True)

    def issue(self, number: int) -> Issue:
        """GitHub leads from a transferred issue to its new home, which may be private. To us, it is gone."""
        issue = self.tracker.issue(number)
        if not issue.is_in(self.repository.name) and not issue.is_in(self.tracker.repository().full_name):
            raise NotFoundError(410, f"Issue {number} has been transferred.")
        return issue

    def is_bot(self, user: User) -> bool:
        return user.is_bot or self.config.ignores_user(user.login)

    def may_triage(self, login: str) -> bool:
        if login not in self._roles:
            self._roles[login] = self.tracker.may_triage(login)
        return self._roles[login]

    def schedule_reconcile(self, connection: Connection, numbers: Iterable[int], delay: float = 0) -> None:
        schedule_reconcile(connection, self.jobs, [(self.repository.id, number) for number in numbers], delay)


def schedule_reconcile(
    connection: Connection, jobs: Jobs, addresses: Iterable[threads.Address], delay: float = 0
) -> None:
    """Has these threads reconciled. Requests that pile up are served by one look."""
    for repository_id, number in sorted(set(addresses)):
        repository = repositories.get(connection, repository_id)
        if repository and repository.installation:
            lane = f"{repository.installation}:{(repository_id + number) % _LANES}"
            ticket = threads.ask(connection, repository_id, number)
            args = {"repository": repository_id, "number": number, "ticket": ticket}
            jobs.add(connection, Job("reconcile", Queue.THREADS, lane, args), delay=delay)


@cached(LRUCache(2000), key=lambda repository: repository.config, lock=threading.Lock())
def config_of(repository: Repository) -> Config:
    """The config in force."""
    try:
        return parse_config(repository.config or "")
    except ConfigError as error:
        log.error("the stored config no longer reads, so nothing is written", extra={"cause": str(error)})
        return Config(dry_run=True)
