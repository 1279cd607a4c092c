"""Wires the service together. The only module of `bot` that imports `handlers`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import handlers
from bot.flows.checks.reading import read_log
from bot.flows.deliveries.intake import Intake
from bot.flows.reconcile import reconcile
from bot.flows.services import Services
from bot.flows.upkeep.backfill import backfill, reread
from bot.flows.upkeep.configuring import configure
from bot.github.app import App
from bot.runners.server import periodic_jobs
from bot.runners.server.jobs.job import Job
from bot.runners.server.jobs.queue import JobQueue
from bot.runners.server.jobs.worker import Worker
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
        intake = Intake(handlers.router, credentials.app_id)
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
        "ingest": handlers.router.ingest,
        "reconcile": reconcile,
        "read-log": read_log,
        "configure": configure,
        "backfill": backfill,
        "reread": reread,
        "resync": periodic_jobs.resync,
        "poll-upstreams": periodic_jobs.poll_upstreams,
        "recover-deliveries": lambda services, _: periodic_jobs.recover_deliveries(services, intake),
        "tidy": lambda services, _: periodic_jobs.tidy(services, jobs.prune),
    }


def _run(kinds: Kinds, services: Services, job: Job) -> None:
    kinds[job.kind](services, job)
