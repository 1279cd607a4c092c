"""`dejacrash worker`."""

from __future__ import annotations

import signal
import threading

import click

from bot import logs
from bot.app import Service
from bot.cli import startup
from bot.settings import CREDENTIALS


@click.command()
def worker() -> None:
    """Run a worker alone, beside `dejacrash serve --no-worker`. More than one needs PostgreSQL."""
    settings = startup.settings()
    if settings.credentials is None:
        raise startup.WrongCallError(f"A worker needs {', '.join(CREDENTIALS)}, directly or as …_FILE.")
    logs.configure()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    service = Service(settings, startup.open_database(settings.database_url), works=True)
    with startup.database_faults():
        service.connect(settings.credentials)
    stop.wait()
    service.stop()
