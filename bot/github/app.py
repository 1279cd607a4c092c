"""The App itself: its identity, its installations, their tokens, and its webhook deliveries."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from cachetools import TTLCache
from github import Auth

from bot.github.api import Api, Connections, Limits
from bot.github.errors import NotFoundError
from bot.github.types import Delivery, Payload, RepositoryInfo

# What the App asks for, and nothing more. docs/security.md gives each one's reason.
PERMISSIONS = {
    "actions": "read",
    "checks": "write",
    "contents": "read",
    "issues": "write",
    "metadata": "read",
    "pull_requests": "write",
}
# Without this, a mention of a team notifies nobody. Everything else works, and older Apps lack it.
OPTIONAL_PERMISSIONS = {"members": "read"}
# The installation events always come, and naming them gets a manifest rejected.
EVENTS = (
    "check_run",
    "issue_comment",
    "issues",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "repository",
)
_TOKEN_SECONDS = 50 * 60  # A token lives an hour.
_SPREAD_SECONDS = 15  # A new token may get 401 for this long.
_JWT_SECONDS = 4 * 60  # PyGithub's lives five minutes.


class Identity(Payload):
    id: int
    slug: str = ""
    html_url: str = ""
    permissions: dict[str, str] = {}  # noqa: RUF012
    events: tuple[str, ...] = ()

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"


class App:
    def __init__(self, api_url: str, app_id: str, private_key: str) -> None:
        self.id = app_id
        self.api = Api(Connections(api_url), _Token(Auth.AppAuth(app_id, private_key).create_jwt, _JWT_SECONDS))
        self._tokens: dict[int, _Token] = {}

    @cached_property
    def identity(self) -> Identity:
        return Identity.model_validate(self.api.request("GET", "/app").data)

    def installed(self, installation: int, limits: Limits | None = None) -> Api:
        def make() -> str:
            return str(self.api.request("POST", f"/app/installations/{installation}/access_tokens").data["token"])

        token = self._tokens.setdefault(installation, _Token(make, _TOKEN_SECONDS))
        return Api(self.api.connections, token, limits)

    def installations(self) -> list[int]:
        return [installation["id"] for installation in self.api.pages("/app/installations")]

    def installation_on(self, repository: str) -> int | None:
        try:
            return int(self.api.request("GET", f"/repos/{repository}/installation").data["id"])
        except NotFoundError:
            return None

    def deliveries(self) -> Iterator[Delivery]:
        """Newest first."""
        return map(Delivery.model_validate, self.api.pages("/app/hook/deliveries"))

    def payload(self, delivery: Delivery) -> Any:
        return self.api.request("GET", f"/app/hook/deliveries/{delivery.id}").data["request"]["payload"]


def repositories_of(installation: Api) -> list[RepositoryInfo]:
    listed = installation.pages("/installation/repositories", key="repositories")
    return list(map(RepositoryInfo.model_validate, listed))


class _Token:
    """Kept for `seconds`, since making one is slow: it takes a request, or loads the key anew."""

    def __init__(self, make: Callable[[], str], seconds: float) -> None:
        self._make, self._lock = make, threading.Lock()
        self._kept: TTLCache[None, str] = TTLCache(1, seconds)
        self._spreading_until = 0.0

    def token(self) -> str:
        with self._lock:
            if token := self._kept.get(None):
                return token
        token = self._make()
        with self._lock:
            return self._kept.setdefault(None, token)

    def discard(self, token: str, status: int) -> bool:
        """Replacing a token at every 401 would give none of them the time to spread."""
        with self._lock:
            is_spreading = status == 401 and time.monotonic() < self._spreading_until
            if self._kept.get(None) == token and not is_spreading:
                self._kept.clear()
                self._spreading_until = time.monotonic() + _SPREAD_SECONDS
        return True
