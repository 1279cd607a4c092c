"""What comes due as threads grow old: a reminder, and in the end being forgotten."""

from __future__ import annotations

from bot.actions import Change, ForgetOldThreads, Reconcile
from bot.config.stored import config_of
from bot.pipeline.decide.writes import REMIND_AFTER
from bot.store import repositories, threads
from bot.store.database import Readable

KEPT_DAYS = 180  # After the last look at a thread that is closed.


def due_today(store: Readable, now: float) -> list[Change]:
    reminding = {it.id for it in repositories.every(store) if it.installation and config_of(it).reproducer.remind}
    silent = threads.unanswered(store, now - 2 * REMIND_AFTER, now - REMIND_AFTER) if reminding else []
    looks = [Reconcile(repository, number) for repository, number in silent if repository in reminding]
    return [ForgetOldThreads(now - KEPT_DAYS * 86_400), *looks]
