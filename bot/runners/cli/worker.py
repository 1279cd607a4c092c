"""`dejacrash worker`."""

from __future__ import annotations

import os
import signal
import threading

import click
from aiohttp import web

from bot import logs
from bot.runners.cli import startup
from bot.runners.cli.inputs import WrongCallError
from bot.runners.server.app import Service
from bot.runners.server.web import health
from bot.runners.server.web.state import SITE, Site
from bot.settings import CREDENTIALS, read_settings


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Serve this worker's /metrics and /healthz on this port.")
def worker(port: int | None) -> None:
    """Run a worker alone, beside `dejacrash serve --no-worker`. More than one needs PostgreSQL."""
    settings = read_settings(os.environ)
    if settings.credentials is None:
        raise WrongCallError(f"A worker needs {', '.join(CREDENTIALS)}, directly or as …_FILE.")
    logs.configure()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    service = Service(settings, startup.open_database(settings.database_url), works=True)
    with startup.database_faults():
        service.connect(settings.credentials)
    try:
        if port and not stop.is_set():
            _serve_health(service.site, port)
        else:
            stop.wait()
    finally:
        service.stop()


def _serve_health(site: Site, port: int) -> None:
    """Returns on SIGINT or SIGTERM."""
    application = web.Application()
    application[SITE] = site
    application.add_routes([web.get("/healthz", health.healthz), web.get("/metrics", health.metrics)])
    try:
        web.run_app(application, host=site.settings.host, port=port, access_log=None, print=None, shutdown_timeout=1)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {site.settings.host}:{port}: {error.strerror}.") from None
