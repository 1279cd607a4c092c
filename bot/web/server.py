"""The table of routes."""

from __future__ import annotations

from aiohttp import web

from bot.web import health, webhook
from bot.web.inbox import INBOX, Inbox
from bot.web.state import SITE, Site


def build(site: Site) -> web.Application:
    application = web.Application(client_max_size=webhook.MOST_BYTES + 1)
    application[SITE], application[INBOX] = site, Inbox(site.jobs)
    application.router.add_post("/webhook", webhook.receive)
    application.router.add_get("/healthz", health.healthz)
    application.router.add_get("/metrics", health.metrics)
    return application
