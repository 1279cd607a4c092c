"""Guards set-up with a one-time token, and turns GitHub's code into an App that is saved and at work."""

from __future__ import annotations

import hmac
import logging
import secrets
import threading
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from bot import logs
from bot.github import manifest
from bot.github.app import App
from bot.github.errors import GitHubError, RefusedError
from bot.runners.server.web.pages.layout import RefusalError
from bot.runners.server.web.setup.form import SetupForm
from bot.runners.server.web.state import Site
from bot.settings import Credentials, save_credentials

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Created:
    """GitHub gives the key once, so a fault after that point is reported beside the key, never in place of it."""

    app: manifest.CreatedApp
    credentials: Credentials
    unsaved: str | None
    secret_unset: str | None
    unstarted: str | None


class Enrolment:
    def __init__(self, site: Site) -> None:
        self._site, self._lock = site, threading.Lock()
        self._states: deque[str] = deque(maxlen=20)  # One for each time that the review was shown.
        self.token = None if site.settings.credentials else secrets.token_urlsafe(24)
        # Kept here, so that each step is an address that Back and Reload can ask for again.
        self.form: SetupForm | None = None
        self.browser_origin = ""
        self.app_url: str | None = None  # The new App's page on GitHub.

    @property
    def is_open(self) -> bool:
        return self.token is not None and self.app_url is None and self._site.connected is None

    def admits(self, token: str) -> bool:
        return self.token is not None and _is_same(token, self.token)

    def begin(self) -> str:
        """The state that GitHub sends back with its code."""
        self._states.append(state := secrets.token_urlsafe(24))
        return state

    def has_issued(self, state: str) -> bool:
        return any(_is_same(state, issued) for issued in tuple(self._states))

    def finish(self, state: str, code: str) -> Created | None:
        """Blocks. None if the App has been created already, or the state was spent in the meantime."""
        with self._lock:
            if not (self.is_open and self.has_issued(state)):
                return None
            app = self._convert(state, code)
            self.app_url = app.html_url
        credentials = Credentials(str(app.id), app.pem, app.webhook_secret or secrets.token_hex(32))
        unsaved = self._save(credentials)
        secret_unset = None if app.webhook_secret else self._set_secret(credentials)
        return Created(app, credentials, unsaved, secret_unset, self._start(credentials))

    def _convert(self, state: str, code: str) -> manifest.CreatedApp:
        try:
            return manifest.convert(self._site.settings.api_url, code)
        except RefusedError:
            self._states.remove(state)
            sentence = "A code works once, within an hour. Delete the App on GitHub, and open the printed link again."
            raise RefusalError(400, "GitHub refused the code", sentence) from None
        except GitHubError as error:
            cause = str(error).replace(code, "…")
            raise RefusalError(502, "GitHub did not answer", f"Reload this page within the hour ({cause}).") from None

    def _save(self, credentials: Credentials) -> str | None:
        try:
            save_credentials(self._site.settings, credentials)
        except OSError as error:
            log.error("cannot save the App's credentials", extra={"cause": error.strerror})
            return error.strerror or logs.first_line(error)
        return None

    def _set_secret(self, credentials: Credentials) -> str | None:
        app = App(self._site.settings.api_url, credentials.app_id, credentials.private_key)
        try:
            manifest.set_webhook_secret(app, credentials.webhook_secret)
        except GitHubError as error:
            return str(error)
        return None

    def _start(self, credentials: Credentials) -> str | None:
        try:
            self._site.connect(credentials)
        except Exception as error:
            log.exception("cannot start the new App")
            return type(error).__name__
        log.info("set up the App", extra={"app": credentials.app_id})
        return None


def _is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


ENROLMENT = web.AppKey("enrolment", Enrolment)
