"""What the service's benchmarks share: the real command beside a stand-in for GitHub, all on loopback."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from tests.standin.server import GitHub
from tests.support.postgres import Postgres
from tests.support.served import ServedBot, until

DATABASES = ("SQLite", "PostgreSQL")
databases_option = click.option(
    "--database",
    "databases",
    multiple=True,
    default=DATABASES,
    type=click.Choice(DATABASES, case_sensitive=False),
    help="Run on this one only.",
)


@contextmanager
def deployed(github: GitHub, database: str = "SQLite") -> Iterator[ServedBot]:
    """Not yet started: one process on SQLite, or a server and two workers on PostgreSQL."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if database == "PostgreSQL":
            server = stack.enter_context(Postgres(durable=True))
            yield stack.enter_context(ServedBot(github, folder, server.new_database(), workers=2))
        else:
            yield stack.enter_context(ServedBot(github, folder, f"sqlite:///{folder}/bot.db"))


@contextmanager
def baseline(github: GitHub, kind: str) -> Iterator[ServedBot]:
    """One of the servers in baselines.py, not yet started."""
    with deployed(github) as bot:
        bot.command = [sys.executable, str(Path(__file__).with_name("baselines.py")), kind]
        yield bot


def started(bot: ServedBot) -> ServedBot:
    """Starts it and waits for its workers too."""
    bot.start()
    until(lambda: len(bot.logged("worker started")) >= max(bot.workers, 1))
    return bot


def peak_megabytes(bot: ServedBot) -> float:
    """The most memory that the server's process has held so far."""
    status = Path(f"/proc/{bot.processes[0].pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6


def function_name(bug: int) -> str:
    """Spelled in letters, since matching masks numbers. None is part of another."""
    return "read" + "".join("bcdfghjklm"[int(digit)] for digit in f"{bug:06}").title()


def require(targets: Mapping[str, bool]) -> None:
    """Fails the run if a target was missed."""
    if missed := [target for target, is_met in targets.items() if not is_met]:
        raise click.ClickException(f"missed: {'; '.join(missed)}")
