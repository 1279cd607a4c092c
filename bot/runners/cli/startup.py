"""What the commands that use the service's settings and database share. Each fault ends in one sentence."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from bot.logs import first_line
from bot.model.secrets import redact
from bot.runners.cli.inputs import WrongCallError
from bot.runners.server.jobs.queue import JobQueue
from bot.store.database import OUTAGES, Database, DatabaseError, DatabaseUrlError
from bot.store.migrations import NewerDatabaseError, migrate


def open_database(url: str, *, called: str = "DATABASE_URL", create: bool = True) -> JobQueue:
    """Migrated and ready. Its `database` holds the data."""
    try:
        database = Database.at(url)
    except DatabaseUrlError as error:
        raise WrongCallError(f"{called} {error}.") from None
    file = database.engine.url.database or ""
    if not create and not database.is_shared and not Path(file).exists():
        raise click.ClickException(f"There is no database at {file}. Run this where the service runs, or set {called}.")
    jobs = JobQueue(database)
    with database_faults(called):
        migrate(database)
        jobs.migrate()
    return jobs


@contextmanager
def database_faults(called: str = "DATABASE_URL") -> Iterator[None]:
    try:
        yield
    except (*OUTAGES, DatabaseError, NewerDatabaseError) as error:
        cause = redact(first_line(getattr(error, "orig", None) or error))
        raise click.ClickException(f"Cannot use the database at {called}: {cause.rstrip('.')}.") from None
