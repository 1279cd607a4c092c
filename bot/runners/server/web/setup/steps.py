"""`/setup`: ask, review and post the manifest to GitHub, and take its answer."""

from __future__ import annotations

import asyncio
import json
import re
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web

from bot.github import manifest
from bot.runners.server.web.pages.layout import RefusalError, page
from bot.runners.server.web.setup.enrolment import ENROLMENT
from bot.runners.server.web.setup.form import MOST_NAME, SetupForm, address_problem
from bot.runners.server.web.state import SITE

RETURN_PATH = "/setup/created"
_MOST_FORM_BYTES = 8192
_CODE = re.compile(r"[\w-]{1,200}", re.ASCII)


async def ask(request: web.Request) -> web.Response:
    _check_token(request)
    here = _browser_origin(request)
    is_reachable = address_problem(here, request.app[SITE].settings.api_url) is None
    return await _form(request, SetupForm(address=here if is_reachable else ""), {})


async def review(request: web.Request) -> web.Response:
    _check_token(request)
    api_url, body = request.app[SITE].settings.api_url, await request.clone(client_max_size=_MOST_FORM_BYTES).read()
    wishes = SetupForm.typed(dict(parse_qsl(body.decode(errors="replace"))))
    if problems := wishes.problems(api_url):
        return await _form(request, wishes, problems)
    document = manifest.manifest(wishes.name, wishes.address, _browser_origin(request) + RETURN_PATH)
    return await _page(
        request,
        "setup_review",
        # Browsers hold a form's redirects to the policy too, and signing in can lead to any identity provider.
        posts_to=f"'self' {manifest.web_origin(api_url)} https:",
        wishes=wishes,
        manifest=document,
        manifest_json=json.dumps(document),
        action=manifest.creation_page(api_url, wishes.organisation, request.app[ENROLMENT].begin()),
    )


async def finish(request: web.Request) -> web.Response:
    enrolment, state, code = request.app[ENROLMENT], request.query.get("state", ""), request.query.get("code", "")
    if not enrolment.expects(state):
        raise _refusal(request, "This answer does not belong to a set-up that began here.")
    if not _CODE.fullmatch(code):
        raise RefusalError(400, "GitHub sent no code", "Open the link that “dejacrash serve” printed, and try again.")
    if (outcome := await asyncio.to_thread(enrolment.finish, state, code)) is None:
        raise _refusal(request, "This answer has been used.")
    return await _page(request, "setup_done", outcome=outcome, file=request.app[SITE].settings.credentials_file)


def _check_token(request: web.Request) -> None:
    if not request.app[ENROLMENT].admits(request.query.get("token", "")):
        raise _refusal(request, "The token is missing or wrong.")


def _refusal(request: web.Request, cause: str) -> Exception:
    if not request.app[SITE].settings.pages:
        return web.HTTPNotFound()
    if not request.app[ENROLMENT].is_open:
        return RefusalError(410, "Set-up is closed", "This server has its App. “dejacrash doctor” checks it.")
    return RefusalError(403, "This link does not work", f"{cause} Open the link that “dejacrash serve” printed last.")


def _browser_origin(request: web.Request) -> str:
    """Behind a proxy or a tunnel, the scheme that we see is not the browser's."""
    if (origin := request.headers.get("Origin", "")).startswith(("http://", "https://")):
        return origin
    return f"{'https' if request.headers.get('X-Forwarded-Proto') == 'https' else request.scheme}://{request.host}"


async def _form(request: web.Request, wishes: SetupForm, problems: dict[str, str]) -> web.Response:
    settings = request.app[SITE].settings
    return await _page(
        request,
        "setup_form",
        status=400 if problems else 200,
        wishes=wishes,
        problems=problems,
        most_name=MOST_NAME,
        port=settings.port,
        is_hosted=manifest.is_hosted(settings.api_url),
    )


async def _page(
    request: web.Request, template: str, status: int = 200, posts_to: str = "'self'", **values: object
) -> web.Response:
    """Without links to the other pages, which may be off, and which would lead away from a key that shows once."""
    values |= {"github": urlsplit(manifest.web_origin(request.app[SITE].settings.api_url)).netloc, "has_pages": False}
    response = await asyncio.to_thread(page, template, status=status, posts_to=posts_to, **values)
    response.headers["Cache-Control"] = "no-store"
    return response
