"""Wires the service together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from bot.github.app import App
from bot.runners.server import periodic_jobs, tasks
from bot.runners.server.intake import Intake, ingest
from bot.runners.server.jobs.job import Job
from bot.runners.server.jobs.queue import JobQueue
from bot.runners.server.jobs.worker import Worker
from bot.runners.server.services import Services
from bot.runners.server.web.state import Connected, Site
from bot.settings import Credentials, Settings


class Service:
    """One process: a web server, a worker, or both. It can be given its credentials while it runs."""

    def __init__(self, settings: Settings, jobs: JobQueue, *, works: bool) -> None:
        self.site = Site(settings, jobs, self.connect)
        self._works = works
        self._worker: Worker | None = None

    def connect(self, credentials: Credentials) -> None:
        settings, jobs = self.site.settings, self.site.jobs
        intake = Intake(credentials.app_id)
        if self._works:
            app = App(settings.api_url, credentials.app_id, credentials.private_key)
            services = Services(jobs.database, jobs, app, settings.settle_seconds, settings.writes_per_minute)
            self._worker = Worker(jobs, partial(_run, job_kinds(intake, jobs), services), periodic_jobs.PERIODS)
            self._worker.start()
        wake = self._worker.wake if self._worker else lambda *_: None
        self.site.connected = Connected(credentials.webhook_secret.encode(), intake, wake)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()


Kinds = dict[str, Callable[[Services, Job], None]]


def job_kinds(intake: Intake, jobs: JobQueue) -> Kinds:
    """Queued jobs outlive a release, so a kind keeps its name and its arguments for good."""
    return {
        "ingest": ingest,
        "reconcile": tasks.run_reconcile,
        "read-log": tasks.run_read_log,
        "watch-branch": tasks.run_watch_branch,
        "configure": tasks.run_configure,
        "backfill": tasks.run_backfill,
        "recover": tasks.run_recover,
        "reread": tasks.run_reread,
        "write-digest": tasks.run_write_digest,
        "resync": periodic_jobs.resync,
        "poll-upstreams": lambda services, _: periodic_jobs.poll_upstreams(services, jobs.busy_lanes()),
        "recover-deliveries": lambda services, _: periodic_jobs.recover_deliveries(services, intake, jobs.has),
        "tidy": lambda services, _: periodic_jobs.tidy(services, jobs.prune),
    }


def _run(kinds: Kinds, services: Services, job: Job) -> None:
    kinds[job.kind](services, job)
