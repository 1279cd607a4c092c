"""The App itself: its identity, its installations, their tokens, and its webhook deliveries."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass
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
        self._connections = Connections(api_url)
        self.api = Api(self._connections, _Jwt(Auth.AppAuth(app_id, private_key)))
        self._tokens: TTLCache[int, str] = TTLCache(100_000, _TOKEN_SECONDS)
        self._just_renewed: TTLCache[int, bool] = TTLCache(100_000, _SPREAD_SECONDS)
        self._lock = threading.Lock()

    @cached_property
    def identity(self) -> Identity:
        return Identity.model_validate(self.api.request("GET", "/app").data)

    def installed(self, installation: int, limits: Limits | None = None) -> Api:
        return Api(self._connections, _InstallationToken(self, installation), limits)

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

    def token(self, installation: int) -> str:
        with self._lock:
            token = self._tokens.get(installation)
        if token is None:
            token = str(self.api.request("POST", f"/app/installations/{installation}/access_tokens").data["token"])
            with self._lock:
                token = self._tokens.setdefault(installation, token)
        return token

    def discard_token(self, installation: int, token: str, status: int) -> None:
        """Replacing a token at every 401 would give none of them the time to spread."""
        with self._lock:
            is_spreading = status == 401 and installation in self._just_renewed
            if self._tokens.get(installation) == token and not is_spreading:
                self._tokens.pop(installation, None)
                self._just_renewed[installation] = True


def repositories_of(installation: Api) -> list[RepositoryInfo]:
    return list(
        map(RepositoryInfo.model_validate, installation.pages("/installation/repositories", key="repositories"))
    )


class _Jwt:
    """Signing loads the key anew each time, which is slow enough to keep the result."""

    def __init__(self, auth: Auth.AppAuth) -> None:
        self._auth = auth
        self._signed: TTLCache[None, str] = TTLCache(1, _JWT_SECONDS)
        self._lock = threading.Lock()

    def token(self) -> str:
        with self._lock:
            return self._signed.get(None) or self._signed.setdefault(None, self._auth.create_jwt())

    def discard(self, token: str, status: int) -> bool:
        with self._lock:
            self._signed.clear()
        return True


@dataclass(frozen=True)
class _InstallationToken:
    app: App
    installation: int

    def token(self) -> str:
        return self.app.token(self.installation)

    def discard(self, token: str, status: int) -> bool:
        self.app.discard_token(self.installation, token, status)
        return True
