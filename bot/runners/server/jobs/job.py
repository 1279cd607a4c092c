"""A unit of background work, as it is stored. It holds ids and small fields, never a payload or a body."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from bot.store.database import Connection


class Queue(StrEnum):
    """Separate queues keep slow work from holding up a reply. Within each, no lane can crowd out the others."""

    EVENTS = "events"  # A lane is an installation, and runs a few jobs at once.
    THREADS = "threads"  # A lane runs one job at a time across all workers, so a thread has one writer.
    LOGS = "logs"  # A lane is an installation.
    BACKGROUND = "background"  # A lane is a repository or a periodic job, and runs one job at a time.


@dataclass(frozen=True)
class Job:
    kind: str
    queue: str
    lane: str
    args: dict[str, Any] = field(default_factory=dict)
    delivery: str = ""  # The webhook delivery that caused it, for the logs.
    failures: int = 0
    deferrals: int = 0  # Waits for a rate limit, which are no failures.
    recurs: bool = False  # It comes round again by itself, so it is not worth parking.


class Jobs(Protocol):
    def add(self, connection: Connection, job: Job, *, delay: float = 0, key: str | None = None) -> None:
        """Stores it in the caller's transaction, together with the facts that call for it. A key runs once."""
