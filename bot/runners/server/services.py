"""What every job of the server needs: the way into a repository, and the queue behind the pipeline's tasks."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from bot.actions import Backfill, Change, Configure, ReadLog, Reconcile, Recover, Reread, Task, WatchBranch, WriteDigest
from bot.github.api import Api
from bot.github.app import App
from bot.pipeline.apply import record
from bot.pipeline.load.reader import Reader
from bot.runners.pacing import Pacer
from bot.runners.server.jobs.job import Job, Jobs, Queue
from bot.store import repositories
from bot.store.database import Connection, Database

# An installation's threads and repositories share this many lanes, all that a busy one can take from the others.
_LANES = 4


@dataclass(frozen=True)
class Services:
    database: Database
    jobs: Jobs
    app: App
    settle_seconds: float
    writes_per_minute: float | None = None

    def api(self, installation: int) -> Api:
        return self.app.installed(installation, Pacer(self.database, installation, self.writes_per_minute))

    def installed(self, repository_id: int) -> Reader | None:
        """None once the App has been taken off it."""
        repository = repositories.get(self.database.reader, repository_id)
        if not (repository and repository.installation):
            return None
        return Reader(self.database.reader, repository, self.api(repository.installation))

    def commit(self, changes: Sequence[Change]) -> None:
        """A job is stored in the same transaction as the facts that call for it."""
        with self.database.write() as connection:
            for task in record(connection, changes):
                self._queue(connection, task)

    def queue_again(self, job: Job, delay: float = 0) -> None:
        with self.database.write() as connection:
            self.jobs.add(connection, job, delay=delay)

    def _queue(self, connection: Connection, task: Task) -> None:
        args, repository = dict(vars(task)), repositories.get(connection, task.repository)
        installation = repository and repository.installation
        own_lane = f"{installation}:{task.repository % _LANES}"
        match task:
            case Reconcile():
                lane = f"{installation}:{(task.repository + task.number) % _LANES}"
                delay = self.settle_seconds if args.pop("settles") else 0
                self.jobs.add(connection, Job("reconcile", Queue.THREADS, lane, args), delay=delay)
            case ReadLog():
                key = f"log:{task.repository}:{task.check}:{installation}"
                self.jobs.add(connection, Job("read-log", Queue.LOGS, str(installation), args), key=key)
            case WatchBranch():
                self.jobs.add(connection, Job("watch-branch", Queue.THREADS, own_lane, args))
            case Configure():
                self.jobs.add(connection, Job("configure", Queue.THREADS, own_lane, args))
            case Backfill():
                job = Job("backfill", Queue.BACKGROUND, registry_lane(task.repository), args, recurs=args.pop("recurs"))
                self.jobs.add(connection, job)
            case WriteDigest():  # Once a day, so that GitHub has long listed the issue when it is next looked for.
                job = Job("write-digest", Queue.BACKGROUND, registry_lane(task.repository), args, recurs=True)
                self.jobs.add(connection, job, key=f"digest:{task.repository}:{time.time() // 86_400:.0f}")
            case Recover():
                self.jobs.add(connection, Job("recover", Queue.BACKGROUND, registry_lane(task.repository), args))
            case Reread():
                self.jobs.add(connection, Job("reread", Queue.BACKGROUND, registry_lane(task.repository), args))


def registry_lane(repository: int) -> str:
    return f"registry:{repository}"
