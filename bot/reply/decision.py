"""What a reply is to say, and why."""

from __future__ import annotations

from dataclasses import dataclass

from bot.advice.hints import Hint
from bot.config import Problem
from bot.model.check import CheckResult
from bot.model.download import Download
from bot.model.failure import Failure
from bot.reproducer import AttachedFile
from bot.snapshot import Entry


@dataclass(frozen=True)
class Request:
    missing: tuple[str, ...]
    supplied: tuple[str, ...] = ()  # Asked for earlier.
    archives: tuple[str, ...] = ()
    command: str | None = None
    failure: Failure | None = None
    is_demanded: bool = False
    reproduced_in: int | None = None  # A repeat of the issue has what it lacks.
    unopened: tuple[Download, ...] = ()
    shown: tuple[AttachedFile, ...] = ()  # A short reproducer out of an archive.

    @property
    def blocks(self) -> bool:
        """A missing version alone does not keep anyone from trying."""
        return bool(set(self.missing) - {"version"}) or (self.is_demanded and bool(self.missing))


@dataclass(frozen=True)
class Item:
    """An entry that the reply shows."""

    number: int  # What a command calls it.
    entry: Entry
    advice: tuple[Hint, ...] = ()


@dataclass(frozen=True)
class Decision:
    reason: str
    writes: bool = True  # False leaves the thread exactly as it is.
    starts: bool = True  # False only keeps an existing reply true: no new comment, label or mention.
    items: tuple[Item, ...] = ()
    request: Request | None = None
    labels: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    other_jobs: tuple[CheckResult, ...] = ()  # Failing, with no failure that we could read.
    config_problems: tuple[Problem, ...] = ()
    speaks: bool = False  # Whether there is reason for a comment. Without, an existing reply shrinks to one line.
