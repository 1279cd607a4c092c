"""`dejacrash copy-database`: moves the service's data, usually from SQLite to PostgreSQL."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import click

from bot.runners.cli import startup
from bot.runners.cli.inputs import WrongCallError
from bot.runners.server.jobs.queue import JobQueue
from bot.store import copying


@click.command("copy-database")
@click.argument("source")
@click.argument("target")
def copy_database(source: str, target: str) -> None:
    """Copy all data and the unfinished jobs from SOURCE to the empty database TARGET. Stop the service first.

    Both are written as DATABASE_URL is, and SOURCE may be just the SQLite file:

    \b
      dejacrash copy-database dejacrash.db postgresql://dejacrash@localhost/dejacrash

    It copies everything or nothing, and leaves the data in SOURCE as it is.
    """
    if ":/" not in source and not Path(source).is_file():
        raise click.ClickException(f"There is no database at {source}: give the SQLite file as SOURCE.")
    with ExitStack() as cleanup:
        old = startup.open_database(source if ":/" in source else f"sqlite:///{source}", called="SOURCE", create=False)
        cleanup.callback(old.database.close)
        new = startup.open_database(target, called="TARGET")
        cleanup.callback(new.database.close)
        if old.database.engine.url == new.database.engine.url:
            raise WrongCallError("SOURCE and TARGET are the same database: give a new one as TARGET.")
        try:
            with startup.database_faults("SOURCE or TARGET, so nothing was copied"):
                rows, jobs = _copy(old, new)
        except copying.NotEmptyError as error:
            raise click.ClickException(
                f"TARGET is not empty (it has rows in {error}), so nothing was copied: "
                "create a new database, and copy before any service starts on it."
            ) from None
    for table, count in (rows | {"unfinished jobs": jobs}).items():
        click.echo(f"{count:>12,}  {table}")
    click.echo("Copied. Set DATABASE_URL to the target, and start the service.")


def _copy(old: JobQueue, new: JobQueue) -> tuple[dict[str, int], int]:
    with new.database.write() as target:
        copying.claim_empty(target)
        # On SQLite the write lock holds the source still, even if the service was left running.
        with old.database.write() as source:
            rows, unfinished = copying.copy_tables(source, target), old.unfinished()
        for key, job in unfinished.items():
            new.add(target, job, key=key)
    return rows, len(unfinished)
