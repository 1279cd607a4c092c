"""Checks the App's set-up on GitHub and the state of the database. It only reads, and each fault has its remedy."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

from pydantic import ValidationError

from bot.github.app import EVENTS, OPTIONAL_PERMISSIONS, PERMISSIONS, App, Identity
from bot.github.errors import GitHubError, RefusedError, UnauthorizedError
from bot.github.manifest import can_reach
from bot.github.types import Payload, nested
from bot.runners.server.periodic_jobs import PERIODS
from bot.store import bookmarks, parked, repositories
from bot.store.database import Connection

_RECENT_DELIVERIES = 300
_SILENT_PERIODS = 4  # Of the most frequent periodic job, after which no worker seems to be running.
_ACCESS = ("read", "write", "admin")
_WITHOUT_MEMBERS = "so its mentions of teams notify nobody"
_REACH = "Check that GitHub can reach the webhook's address, with a valid certificate, and that the service runs."
_BY_STATUS = {
    400: "Set the webhook's content type to application/json.",
    401: "Set GITHUB_WEBHOOK_SECRET to the webhook secret in the App's settings.",
    404: "Point the webhook at the service's /webhook.",
    405: "Point the webhook at the service's /webhook.",
    413: "Let the proxy in front of the service pass bodies of 25 MB.",
    503: "Check that the service has its credentials and its database: its log says which it lacked.",
}


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"  # Worth knowing, but the bot can work.
    FAULT = "FAULT"


@dataclass(frozen=True)
class Check:
    level: Level
    subject: str
    finding: str
    remedy: str = ""


class _Installation(Payload):
    id: int
    owner: str | None = nested("account", "login")
    kind: str | None = nested("account", "type")  # A personal account has no teams.
    html_url: str = "its owner's settings"
    permissions: dict[str, str] = {}  # noqa: RUF012
    events: tuple[str, ...] = ()
    suspended_at: str | None = None


class _Webhook(Payload):
    url: str = ""
    content_type: str = "form"
    insecure_ssl: str | int = 0


def check_app(app: App, recovered_until: float) -> Iterator[Check]:
    """`recovered_until` is when the service last fetched the deliveries that had failed."""
    checks: dict[str, Callable[[App], Iterator[Check]]] = {
        "key": _key,
        "permissions": _grants,
        "installations": _installations,
        "webhook": _webhook,
        "deliveries": partial(_deliveries, recovered_until=recovered_until),
    }
    for subject, check in checks.items():
        try:
            yield from check(app)
        except (GitHubError, ValidationError) as error:
            yield Check(Level.FAULT, subject, *_cannot_ask(subject, error))
            if subject == "key":
                return


def check_database(connection: Connection, pending: int) -> Iterator[Check]:
    held = repositories.every(connection)
    installed = sum(repository.installation is not None for repository in held)
    yield Check(Level.OK, "database", f"It answers. Repositories: {installed:,}. Jobs pending: {pending:,}.")
    silence = time.time() - (last_run := bookmarks.get(connection, "deliveries"))
    start = "Start `dejacrash worker`, or `serve` without --no-worker. If one is running, read its log."
    if pending and not last_run:
        yield Check(Level.NOTE, "jobs", "Jobs are waiting, and no worker has finished a round yet.", start)
    elif pending and silence > _SILENT_PERIODS * min(PERIODS.values()):
        finding = f"Jobs are waiting, and no worker has finished its round for {silence / 60:,.0f} minutes."
        yield Check(Level.FAULT, "jobs", finding, start)
    if stuck := parked.every(connection):
        remedy = "See `dejacrash jobs list`, mend the cause, and run `dejacrash jobs retry --all`."
        yield Check(Level.FAULT, "jobs", f"Parked: {len(stuck):,}. The latest error: {stuck[-1].error}", remedy)
    else:
        yield Check(Level.OK, "jobs", "None is parked.")
    for repository in (repository for repository in held if repository.config_error):
        finding = f"The config of {repository.name} is broken."
        yield Check(Level.NOTE, "config", finding, "Run `dejacrash config check` in a clone of it.")


def _cannot_ask(subject: str, error: Exception) -> tuple[str, str]:
    status = 401 if isinstance(error, UnauthorizedError) else error.status if isinstance(error, RefusedError) else None
    if subject == "key" and status in (401, 404):
        return (
            f"GitHub does not accept the key for this App (it answered {status}).",
            "Check GITHUB_APP_ID, GITHUB_API_URL and this machine's clock, or make a new key in the App's settings.",
        )
    if subject in ("webhook", "deliveries") and status == 404:
        return "The App has no active webhook.", "Switch it on in the App's settings, with the service's /webhook."
    cause = str(error).rstrip(".") if isinstance(error, GitHubError) else "the answer is not GitHub's"
    return f"Cannot be checked: {cause}.", "Check the network and GITHUB_API_URL, and try again."


def _key(app: App) -> Iterator[Check]:
    yield Check(Level.OK, "key", f"GitHub accepts it for the App {app.identity.slug} (id {app.identity.id}).")


def _grants(app: App) -> Iterator[Check]:
    identity, where = app.identity, "in the App's settings, under Permissions & events"
    if lacking := _lacking(identity.permissions):
        yield Check(Level.FAULT, "permissions", f"The App lacks {', '.join(lacking)}.", f"Grant that {where}.")
    else:
        yield Check(Level.OK, "permissions", "The App has all that it needs.")
    if optional := _lacking(identity.permissions, OPTIONAL_PERMISSIONS):
        finding = f"The App lacks the organisation permission {', '.join(optional)}, {_WITHOUT_MEMBERS}."
        yield Check(Level.NOTE, "permissions", finding, f"If your config names teams, grant that {where}.")
    if spare := _lacking(PERMISSIONS | OPTIONAL_PERMISSIONS, identity.permissions):
        yield Check(Level.NOTE, "permissions", f"The App does not need {', '.join(spare)}.", f"Lower that {where}.")
    if unheard := [event for event in EVENTS if event not in identity.events]:
        yield Check(Level.FAULT, "events", f"The App does not get {', '.join(unheard)}.", f"Subscribe to that {where}.")
    else:
        yield Check(Level.OK, "events", "The App gets all that it needs.")


def _lacking(held: Mapping[str, str], wanted: Mapping[str, str] = PERMISSIONS) -> list[str]:
    def rank(access: str | None) -> int:
        return _ACCESS.index(access) if access in _ACCESS else -1

    return [f"{name}: {access}" for name, access in wanted.items() if rank(held.get(name)) < rank(access)]


def _installations(app: App) -> Iterator[Check]:
    found = list(map(_Installation.model_validate, app.api.pages("/app/installations")))
    faults = [fault for installation in found for fault in _installation_faults(installation, app.identity)]
    if not found:
        remedy = f"Install it at {app.identity.html_url}/installations/new"
        yield Check(Level.NOTE, "installations", "The App is installed nowhere.", remedy)
    else:
        yield from faults or [Check(Level.OK, "installations", f"{len(found):,}, in working order.")]


def _installation_faults(installation: _Installation, identity: Identity) -> Iterator[Check]:
    name = f"The installation on {installation.owner}" if installation.owner else f"Installation {installation.id}"
    if installation.suspended_at:
        yield Check(Level.FAULT, "installations", f"{name} is suspended.", f"Unsuspend it at {installation.html_url}")
    # What the App itself lacks, nobody can accept yet.
    pending = [it for it in _lacking(installation.permissions) if it not in _lacking(identity.permissions)]
    pending += [f"the {it} event" for it in EVENTS if it in identity.events and it not in installation.events]
    remedy = f"Ask its owner to accept the App's request at {installation.html_url}"
    if pending:
        yield Check(Level.FAULT, "installations", f"{name} has not accepted {', '.join(pending)}.", remedy)
    optional = _lacking(installation.permissions, OPTIONAL_PERMISSIONS)
    if optional and installation.kind == "Organization" and not _lacking(identity.permissions, OPTIONAL_PERMISSIONS):
        finding = f"{name} has not accepted {', '.join(optional)}, {_WITHOUT_MEMBERS}."
        yield Check(Level.NOTE, "installations", finding, remedy)


def _webhook(app: App) -> Iterator[Check]:
    hook = _Webhook.model_validate(app.api.request("GET", "/app/hook/config").data)
    url, point = urlsplit(hook.url), "In the App's settings, set it to the service's public address plus /webhook."
    shown = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"  # A password or a query may be a secret.
    if not url.hostname:
        yield Check(Level.FAULT, "webhook", "It has no address.", point)
    elif not can_reach(app.api.connections.url, url.hostname):
        yield Check(Level.FAULT, "webhook", f"GitHub cannot reach {shown}.", point)
    elif not url.path.endswith("/webhook"):
        is_hopeless = url.path in ("", "/", "/webhook/")  # Another path may be a relay's or a proxy's.
        yield Check(Level.FAULT if is_hopeless else Level.NOTE, "webhook", f"{shown} does not end in /webhook.", point)
    else:
        yield Check(Level.OK, "webhook", f"Its address is {shown}.")
    if hook.content_type != "json":
        remedy = "Set it to json, with PATCH /app/hook/config."
        yield Check(Level.FAULT, "webhook", f"Its content type is {hook.content_type}.", remedy)
    if url.scheme == "http" or str(hook.insecure_ssl) != "0":
        remedy = "Use an https address, and switch SSL verification on."
        yield Check(Level.NOTE, "webhook", "Deliveries travel without verified TLS.", remedy)


def _deliveries(app: App, recovered_until: float) -> Iterator[Check]:
    recent = list(islice(app.deliveries(), _RECENT_DELIVERIES))
    arrived = {attempt.guid for attempt in recent if attempt.status == "OK"}
    failed = list({it.guid: it for it in reversed(recent) if it.guid not in arrived}.values())
    total = len(arrived) + len(failed)
    if not failed:
        yield Check(Level.OK, "deliveries", f"Of the last {total}, none failed." if total else "There are none yet.")
    for (code, status), count in Counter((it.status_code, it.status) for it in failed).most_common():
        finding = f"Of the last {total}, {count} failed: {status}" + (f" ({code})." if str(code) not in status else ".")
        latest = max(it.delivered_at for it in failed if (it.status_code, it.status) == (code, status))
        if recent[0].status == "OK" and latest < recovered_until:
            yield Check(Level.NOTE, "deliveries", f"{finding} The service has fetched them since.")
        else:
            yield Check(Level.FAULT, "deliveries", finding, _BY_STATUS.get(code, _REACH))
