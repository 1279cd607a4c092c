"""Shows on standard error how far a replay has come, and what it is waiting for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from time import localtime, sleep, strftime, time
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from bot.runners.cli.output import printable
from bot.runners.replay.download import Downloaded

T = TypeVar("T")

_MANY_PAGES = 50


class ReplayProgress(Progress):
    def __init__(self, if_large: str) -> None:
        self._if_large = if_large
        console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
        super().__init__(*columns, TimeElapsedColumn(), console=console, redirect_stdout=False, refresh_per_second=4)

    def begin(self, description: str, total: float | None) -> TaskID:
        self.start()  # Not before there is a bar to show, so that a mistake in the call gets its sentence alone.
        return self.add_task(description, total=total)

    def end(self) -> None:
        if self.live.is_started:
            self.stop()

    def say(self, sentence: str) -> None:
        self.console.print(printable(sentence))

    def wait(self, seconds: float, cause: str) -> None:
        until = strftime("%H:%M:%S", localtime(time() + seconds))
        self.say(f"Waiting {seconds:.0f} s, until {until}: {cause}. If you stop, the next run goes on from here.")
        task = self.add_task("Waiting", total=seconds)
        for _ in range(math.ceil(seconds)):
            sleep(1)
            self.advance(task)
        self.remove_task(task)

    def download(self, repository: str, pages: Iterable[Downloaded]) -> None:
        tasks: dict[str, TaskID] = {}
        for number, page in enumerate(pages, 1):
            if page.listing not in tasks:
                tasks[page.listing] = self.begin("", total=1)
            what = "issues and pull requests" if page.listing == "issues" else "comments"
            description = printable(f"Reading {repository}: {page.items:,} {what}")
            self.update(tasks[page.listing], completed=page.share, description=description)
            if number == _MANY_PAGES:
                self.say(f"This tracker is large. {self._if_large}")

    def counted(self, description: str, steps: Iterable[T], total: int) -> Iterator[T]:
        task = self.begin(description, total)
        for step in steps:
            yield step
            self.advance(task)
