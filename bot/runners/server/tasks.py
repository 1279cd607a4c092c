"""Runs each of the pipeline's tasks as a job."""

from __future__ import annotations

import time
from dataclasses import replace

from bot import logs, metrics
from bot.actions import ReadLog, Reconcile, Recover, Reread, WatchBranch, WriteDigest
from bot.pipeline import configure as configuring
from bot.pipeline import history
from bot.pipeline.digest import write_digest
from bot.pipeline.find_fixes import find_fixes
from bot.pipeline.load.reader import Reader
from bot.pipeline.read_log import read_log
from bot.pipeline.reconcile import Account, reconcile
from bot.pipeline.recovery import recover
from bot.pipeline.watch_branch import watch_branch
from bot.runners.pacing import Pacer
from bot.runners.server.jobs.attempts import QUICK_RETRIES
from bot.runners.server.jobs.job import Job
from bot.runners.server.services import Services
from bot.store import repositories, threads

_SHARE_FOR_LIVE_EVENTS = 0.5  # Of the hourly quota. History waits for the next hour rather than touch it.
_SLICE_SECONDS = 15  # After this long, other repositories get their turn.


def run_reconcile(services: Services, job: Job) -> None:
    task = Reconcile(**job.args)
    if reader := services.installed(task.repository):
        if (task.is_news or job.deferrals) and threads.get(
            reader.store, task.repository, task.number
        ).answered < task.ticket:
            # A look whose write has to wait would only be done again.
            Pacer(services.database, reader.repository.installation or 0, services.writes_per_minute).check()
        account = Account(services.app.identity.login, services.app.identity.id)
        with logs.context(repository=task.repository, thread=task.number):
            reader = configuring.configured(reader, services.commit)
            if not reader.repository.history_read:  # Reading may not have reached this thread's commands.
                recover(reader, services.commit, Recover(task.repository, task.number), account.login)
            if look := reconcile(reader, services.commit, task, account, may_lag=job.failures < 2):
                metrics.DECISIONS.labels(look.reply).inc()
                find_fixes(reader, services.commit, task.number)


def run_read_log(services: Services, job: Job) -> None:
    if reader := services.installed(job.args["repository"]):
        read_log(reader, services.commit, ReadLog(**job.args), tries_left=QUICK_RETRIES - job.failures)


def run_watch_branch(services: Services, job: Job) -> None:
    if reader := services.installed(job.args["repository"]):
        watch_branch(reader, services.commit, WatchBranch(**job.args), services.app.identity.login)


def run_recover(services: Services, job: Job) -> None:
    if reader := services.installed(job.args["repository"]):
        recover(reader, services.commit, Recover(**job.args), services.app.identity.login)


def run_configure(services: Services, job: Job) -> None:
    if reader := services.installed(job.args["repository"]):
        configuring.configure(reader, services.commit)


def run_backfill(services: Services, job: Job) -> None:
    reader, deadline = _history_reader(services, job.args["repository"]), time.monotonic() + _SLICE_SECONDS
    for page in history.backfill(reader, services.commit) if reader else ():
        sparing = page.share_left < _SHARE_FOR_LIVE_EVENTS
        if page.next_page and (sparing or time.monotonic() > deadline):
            return services.queue_again(replace(job, failures=0), page.seconds_to_reset if sparing else 0)
    # History is brought up to date daily, and whenever the config changes.
    if reader and not reader.foreign:
        find_fixes(reader, services.commit)
        services.commit([WriteDigest(reader.repository.id)] if reader.config.digest else [])
    return None


def run_write_digest(services: Services, job: Job) -> None:
    if reader := services.installed(job.args["repository"]):
        write_digest(reader, services.commit, services.app.identity.login)


def run_reread(services: Services, job: Job) -> None:
    store, deadline = services.database.reader, time.monotonic() + _SLICE_SECONDS
    if repository := repositories.get(store, job.args["repository"]):
        for after in history.reread(Reader(store, repository), services.commit, Reread(**job.args)):
            if time.monotonic() > deadline:
                return services.queue_again(replace(job, args={**job.args, "after": after}))
    return None


def _history_reader(services: Services, repository_id: int) -> Reader | None:
    """An upstream is read once for all who follow it, with the token of one of them."""
    store = services.database.reader
    repository = repositories.get(store, repository_id)
    if repository is None or repository.installation:
        return services.installed(repository_id)
    tokens = [it.installation for it in repositories.followers_of(store, repository_id) if it.installation]
    # Followers take turns by the hour, so that none pays alone and a suspended one stops nothing for long.
    token = tokens[int(time.time() // 3600) % len(tokens)] if tokens else None
    return Reader(store, repository, services.api(token), foreign=True) if token else None
