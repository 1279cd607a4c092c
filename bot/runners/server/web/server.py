"""The table of routes."""

from __future__ import annotations

from aiohttp import web

from bot.runners.server.web import health, webhook
from bot.runners.server.web.inbox import INBOX, Inbox
from bot.runners.server.web.pages import layout, limiter, paste, registry, samples
from bot.runners.server.web.setup import steps
from bot.runners.server.web.setup.enrolment import ENROLMENT, Enrolment
from bot.runners.server.web.state import SITE, Site

_REPOSITORY = "/registry/{owner}/{name}"


def build(site: Site) -> web.Application:
    middlewares = [web.normalize_path_middleware(append_slash=False, remove_slash=True), layout.explain_refusals]
    application = web.Application(client_max_size=webhook.MOST_BYTES + 1, middlewares=middlewares)
    application[SITE], application[INBOX], application[ENROLMENT] = site, Inbox(site.jobs), Enrolment(site)
    application.router.add_post("/webhook", webhook.receive)
    application.router.add_get("/healthz", health.healthz)
    application.router.add_get("/metrics", health.metrics)
    # With the pages off, these exist only for whoever holds the token, and only until the App is installed.
    application.router.add_get("/setup", steps.ask)
    application.router.add_post("/setup", steps.take_form)
    application.router.add_get(steps.REVIEW_PATH, steps.review)
    application.router.add_get(steps.RETURN_PATH, steps.finish, allow_head=False)
    if site.settings.pages:
        application.cleanup_ctx.append(limiter.limiters)
        application.router.add_get("/", paste.show)
        application.router.add_post("/", paste.answer)
        application.router.add_get(samples.ADDRESS + "/issues/{number:[0-9]{1,9}}", paste.example_issue)
        application.router.add_get("/registry", registry.repositories)
        application.router.add_get(_REPOSITORY, registry.known_issues)
        application.router.add_get(_REPOSITORY + "/ci", registry.recurring)
        application.router.add_get(_REPOSITORY + "/digest", registry.digest)
        application.router.add_get(_REPOSITORY + "/{number:[0-9]{1,9}}", registry.known_issue)
    return application
