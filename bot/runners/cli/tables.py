"""What the operator's commands share: the service's database, and plain columns of text."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import click
from rich.cells import cell_len

from bot.model.stored import Repository
from bot.runners.cli import startup
from bot.runners.cli.output import printable
from bot.runners.server.jobs.queue import JobQueue
from bot.settings import read_settings
from bot.store import repositories
from bot.store.database import Readable


@contextmanager
def service_database() -> Iterator[JobQueue]:
    with startup.database_faults():
        jobs = startup.open_database(read_settings(os.environ).database_url, create=False)
        with closing(jobs.database):
            yield jobs


def stored_repository(store: Readable, name: str) -> Repository:
    """By its name or its address."""
    if not (repository := repositories.named(store, "/".join(name.strip().rstrip("/").split("/")[-2:]))):
        raise click.ClickException(f"The database holds no repository {name!r}: `dejacrash known list` shows them all.")
    return repository


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """One line a row, never wrapped or cut, so that `grep` works on it."""
    lines = [[printable(str(cell)).replace("\t", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        click.secho("  ".join(padded).rstrip(), bold=number == 0 or None)
