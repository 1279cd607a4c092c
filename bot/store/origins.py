"""Which commands have taught already."""

from __future__ import annotations

from sqlalchemy import select

from bot.store.corrections import corrections
from bot.store.database import Readable


def of_thread(connection: Readable, repository: int, thread: int) -> list[str]:
    """The origins of all its corrections, those that were taken back among them."""
    here = (corrections.c.repository_id == repository) & (corrections.c.thread == thread)
    return list(connection.scalars(select(corrections.c.origin).where(here)))
