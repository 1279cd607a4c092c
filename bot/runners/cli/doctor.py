"""`dejacrash doctor`: checks the set-up, and names the remedy for each fault."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from bot.github.app import App
from bot.runners.cli import startup
from bot.runners.cli.output import printable, styled
from bot.runners.server.diagnosis import Check, Level, check_app, check_database
from bot.settings import CREDENTIALS, SettingsError, read_settings
from bot.store import bookmarks
from bot.store.database import Database, DatabaseUrlError

_COLOURS = {Level.OK: "green", Level.NOTE: "yellow", Level.FAULT: "red"}


@click.command()
def doctor() -> None:
    """Check the key, permissions, events, installations, webhook, recent deliveries and database.

    Run it with the service's environment, in its folder. Exits with 1 if there is a fault.
    """
    faults = 0
    for check in _checks():
        click.echo(
            f"{styled(f'{check.level:<6}', _COLOURS[check.level])} {check.subject:<14}{printable(check.finding)}"
        )
        if check.remedy:
            click.echo(f"{'':<21}{styled(check.remedy, bold=True)}")
        faults += check.level is Level.FAULT
    click.echo(f"\n{faults or 'No'} fault{'s' * (faults != 1)} found.")
    if faults:
        raise SystemExit(1)


def _checks() -> Iterator[Check]:
    try:
        settings = read_settings(os.environ)
    except SettingsError as error:
        yield Check(Level.FAULT, "settings", error.message)
        return
    of_database, recovered_until = _database(settings.database_url)
    if credentials := settings.credentials:
        yield from check_app(App(settings.api_url, credentials.app_id, credentials.private_key), recovered_until)
    else:
        remedy = f"Run `dejacrash serve` and open the link that it prints, or set {', '.join(CREDENTIALS)}."
        yield Check(Level.FAULT, "key", "The App has no credentials.", remedy)
    yield from of_database


def _database(url: str) -> tuple[list[Check], float]:
    """Also returns when failed deliveries were last fetched."""
    if (file := _missing_file(url)) is not None:
        if os.access(file.parent, os.W_OK):
            remedy = "`dejacrash serve` creates it. If the service has one elsewhere, set DATABASE_URL."
            return [Check(Level.NOTE, "database", f"There is none yet at {file}.", remedy)], 0
        remedy = "Create that folder for this user, or set DATABASE_URL."
        return [Check(Level.FAULT, "database", f"It cannot be created in {file.parent}.", remedy)], 0
    try:
        jobs = startup.open_database(url, create=False)
        with startup.database_faults(), closing(jobs.database), jobs.database.read() as connection:
            return list(check_database(connection, len(jobs.pending()))), bookmarks.get(connection, "deliveries")
    except click.ClickException as error:
        remedy = "Check DATABASE_URL, and that the database is running and open to this user."
        return [Check(Level.FAULT, "database", error.message, remedy)], 0


def _missing_file(url: str) -> Path | None:
    try:
        database = Database.at(url)
    except DatabaseUrlError:
        return None
    file = Path(database.engine.url.database or "").absolute()
    return None if database.is_shared or os.path.exists(file) else file  # noqa: PTH110  Path.exists raises without access.
