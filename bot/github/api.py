"""One request to GitHub's REST API: paced, and answered with data or one of our errors. A write is never repeated."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol
from urllib.parse import urlsplit

import requests
from cachetools import LRUCache
from github import Github
from github.Requester import Requester

from bot.github.errors import RateLimitError, UnavailableError, refusal

PUBLIC_API_URL = "https://api.github.com"
PAGE_SIZE = 100
_API_VERSION = "2022-11-28"  # The next one drops `merge_commit_sha`.
_CACHE_CHARACTERS = 8_000_000
_LARGEST_CACHED = 250_000

Query = Mapping[str, str | int]


class Credentials(Protocol):
    def token(self) -> str: ...

    def discard(self, token: str) -> bool:
        """GitHub refused this token. Says whether `token()` can bring another."""


class Limits(Protocol):
    def admit(self, *, write: bool) -> None:
        """Returns when a request may go, or raises RateLimitError."""

    def pause(self, seconds: float) -> None: ...


@dataclass(frozen=True)
class FixedToken:
    secret: str

    def token(self) -> str:
        return self.secret

    def discard(self, token: str) -> bool:
        return False

    def __repr__(self) -> str:
        return "FixedToken(…)"


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # With lower-case names.
    text: str

    @property
    def data(self) -> Any:
        try:
            return json.loads(self.text) if self.text else None
        except ValueError:
            raise UnavailableError(f"GitHub answered {self.status} with something that is not JSON") from None

    @property
    def next_page(self) -> str | None:
        links = requests.utils.parse_header_links(self.headers.get("link", ""))
        return next((link["url"] for link in links if link.get("rel") == "next"), None)

    @property
    def share_left(self) -> float:
        """How much of the hourly quota remains. Enterprise Server may have none."""
        limit = float(self.headers.get("x-ratelimit-limit", 0))
        return float(self.headers.get("x-ratelimit-remaining", limit)) / limit if limit else 1.0

    @property
    def seconds_to_reset(self) -> float:
        return max(1.0, float(self.headers.get("x-ratelimit-reset", 0)) - time.time() + 1)


class Connections:
    """What all clients of one GitHub instance share: a connection per thread, and answers to revalidate."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._local = threading.local()
        self._lock = threading.Lock()
        self._answers: LRUCache[str, Response] = LRUCache(_CACHE_CHARACTERS, lambda answer: len(answer.text) + 2000)

    def send(self, verb: str, path: str, query: Query, body: object, token: str | None) -> Response:
        """A repeated GET is conditional, and costs no quota when nothing has changed."""
        headers = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        key = f"{hash(token)} {verb} {path} {query}"
        with self._lock:
            earlier = self._answers.get(key)
        if earlier:
            headers["If-None-Match"] = earlier.headers["etag"]
        try:
            response = Response(*self._requester().requestJson(verb, path, dict(query), headers, body))
        except (requests.RequestException, RuntimeError) as error:
            raise UnavailableError(f"no answer from {self.url} ({type(error).__name__})") from None
        if earlier and response.status == 304:
            return replace(earlier, headers={**earlier.headers, **response.headers})
        if verb == "GET" and _worth_keeping(response):
            with self._lock:
                self._answers[key] = response
        return response

    def _requester(self) -> Requester:
        # PyGithub's connection is not thread-safe, and its defaults repeat a POST and sleep on limits.
        if not hasattr(self._local, "client"):
            self._local.client = Github(
                base_url=self.url,
                retry=None,
                user_agent="dejacrash",
                api_version=_API_VERSION,
                seconds_between_requests=None,
                seconds_between_writes=None,
            )
        requester: Requester = self._local.client.requester
        return requester


def _worth_keeping(response: Response) -> bool:
    if response.status != 200 or "etag" not in response.headers or len(response.text) > _LARGEST_CACHED:
        return False
    # A full page keeps its ETag when a next page appears behind it.
    return not response.next_page and not (response.text.startswith("[") and len(response.data) >= PAGE_SIZE)


@dataclass(frozen=True)
class Api:
    """GitHub as one caller sees it. Without credentials the caller is anonymous."""

    connections: Connections
    credentials: Credentials | None = None
    limits: Limits | None = None

    def anonymous(self) -> Api:
        return Api(self.connections)

    def request(self, verb: str, path: str, query: Query | None = None, body: object = None) -> Response:
        if self.limits:
            self.limits.admit(write=verb != "GET")
        token = self.credentials.token() if self.credentials else None
        response = self.connections.send(verb, path, query or {}, body, token)
        if response.status == 401 and token and self.credentials and self.credentials.discard(token):
            response = self.connections.send(verb, path, query or {}, body, self.credentials.token())
        elif response.status >= 500 and verb == "GET":  # One bad page should not restart a long listing.
            response = self.connections.send(verb, path, query or {}, body, token)
        if response.status >= 300 and response.status != 302:
            raise self._error(f"{verb} {urlsplit(path).path}", response)
        return response

    def pages(self, path: str, query: Query | None = None, key: str | None = None) -> Iterator[Any]:
        """Every item of a list, fetching pages as they are needed. `key` names the list inside an object."""
        response = self.request("GET", path, {"per_page": PAGE_SIZE, **(query or {})})
        while True:
            yield from response.data[key] if key else response.data
            if not response.next_page:
                return
            response = self.request("GET", response.next_page)

    def _error(self, request: str, response: Response) -> Exception:
        message = _message(response)
        if (seconds := _seconds_limited(response, message)) is not None:
            # Search has a small quota of its own, and nothing else needs to wait for it.
            if self.limits and "/search/" not in request:
                self.limits.pause(seconds)
            return RateLimitError(seconds)
        if response.status >= 500 or response.status == 408:
            return UnavailableError(f"GitHub answered {response.status} to {request}")
        # A write to an issue that was transferred is redirected; it is no longer ours to write to.
        status = 410 if response.status < 400 else response.status
        return refusal(status, request, message, response.headers.get("x-accepted-github-permissions", ""))


def _message(response: Response) -> str:
    try:
        return str(response.data["message"])[:200]
    except (UnavailableError, KeyError, TypeError):
        return "no reason given"


def _seconds_limited(response: Response, message: str) -> float | None:
    if response.status not in (403, 429):
        return None
    if (retry_after := response.headers.get("retry-after", "")).isdecimal():
        return float(retry_after)
    if response.headers.get("x-ratelimit-remaining") == "0":
        return response.seconds_to_reset
    return 60.0 if response.status == 429 or "rate limit" in message.lower() else None
