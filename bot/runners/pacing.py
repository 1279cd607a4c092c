"""Keeps one installation within GitHub's limits, across all processes."""

from __future__ import annotations

import time
from dataclasses import dataclass

from bot.github.errors import RateLimitError
from bot.store import installations
from bot.store.database import Database

_LONGEST_SLEEP = 2.0  # For a longer wait, the job gives up its slot.


@dataclass(frozen=True)
class _Pace:
    """A clock that each write moves ahead by `interval`, and that may run `burst` writes ahead of the real one."""

    clock: str
    interval: float
    burst: int


# GitHub allows 80 writes a minute and 500 an hour. A rate and its burst together stay within each.
_GITHUB_PACES = (_Pace("minute_clock", 60 / 60, 20), _Pace("hour_clock", 3600 / 400, 100))


@dataclass(frozen=True)
class Pacer:
    database: Database
    installation: int
    writes_per_minute: float | None = None

    def admit(self, *, write: bool) -> None:
        paused_for = installations.get(self.database.reader, self.installation).paused_until - time.time()
        if paused_for > 0:
            raise RateLimitError(paused_for)
        if write:
            time.sleep(self._reserve())

    def pause(self, seconds: float) -> None:
        with self.database.write() as connection:
            until = max(time.time() + seconds, installations.lock(connection, self.installation).paused_until)
            installations.change(connection, self.installation, paused_until=until)

    def check(self) -> None:
        """Raises RateLimitError if a write would have to wait now."""
        self._next_write(installations.get(self.database.reader, self.installation))

    def _reserve(self) -> float:
        """Returns how long to wait for the reserved write."""
        with self.database.write() as connection:
            wait, clocks = self._next_write(installations.lock(connection, self.installation))
            installations.change(connection, self.installation, **clocks)
        return wait

    def _next_write(self, standing: installations.Standing) -> tuple[float, dict[str, float]]:
        """How long it waits, and where it leaves the clocks."""
        rate, now = self.writes_per_minute, time.time()
        # The burst lets one reply's comment and labels go together; else a slow pace would never finish a thread.
        paces = (_Pace("minute_clock", 60 / rate, 3),) if rate else _GITHUB_PACES
        clocks = {pace: max(getattr(standing, pace.clock), now) + pace.interval for pace in paces}
        wait = max(0.0, *(clock - now - pace.burst * pace.interval for pace, clock in clocks.items()))
        if wait > _LONGEST_SLEEP:
            raise RateLimitError(wait)
        return wait, {pace.clock: at for pace, at in clocks.items()}
