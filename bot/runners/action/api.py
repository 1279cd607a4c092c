"""GitHub as a workflow sees it: a small quota, permissions from a file, and perhaps a dry run."""

from __future__ import annotations

import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field

from cachetools import TTLCache

from bot.github.api import Api, FixedToken, Query
from bot.github.errors import GitHubError
from bot.github.response import Response, blames_token
from bot.model.workflow import WORKFLOW_PATH

_FRESH_SECONDS = 10
# The permissions that a path takes, for where GitHub does not name them. The first that occurs wins.
_PERMISSIONS = (
    ("/check-runs", ("checks: write",)),
    ("/actions/", ("actions: read",)),
    ("/pulls", ("pull-requests: write",)),
    ("/issues", ("issues: write", "pull-requests: write")),
    ("", ("contents: read",)),
)


class MissingPermissionError(Exception):
    """No GitHubError, so that no part of the pipeline goes on without what was refused."""


class WorkflowToken(FixedToken):
    def discard(self, token: str, status: int) -> bool:
        """It was made a moment ago, and may not have spread through GitHub yet."""
        return status == 401


@dataclass
class Traffic:
    requests: int = 0
    share_left: float = 1.0  # Of the hourly quota, which all of the repository's workflows draw on.
    writes: list[tuple[str, object]] = field(default_factory=list)  # Each request and its body, dry runs' too.
    answers: MutableMapping[str, Response] = field(default_factory=lambda: TTLCache(50, _FRESH_SECONDS))


@dataclass(frozen=True)
class WorkflowApi(Api):
    repository: int = 0
    dry_run: bool = False
    traffic: Traffic = field(default_factory=Traffic)

    def _call(self, verb: str, path: str, query: Query, body: object, *, write: bool) -> Response:
        """A run reads a thread several times in a row. Until something is written, one answer serves them all."""
        traffic, key = self.traffic, f"{path} {query} {body}"
        if write:
            traffic.answers.clear()
        elif earlier := traffic.answers.get(key):
            return earlier
        if write and self.dry_run:
            response = Response(204, {}, "")
        else:
            traffic.requests += 1
            response = super()._call(verb, path, query, body, write=write)
        if write:
            traffic.writes.append((f"{verb} {path.removeprefix(f'/repositories/{self.repository}')}", body))
        elif response.status == 200:
            traffic.answers[key] = response
        if "x-ratelimit-limit" in response.headers and response.headers.get("x-ratelimit-resource", "core") == "core":
            traffic.share_left = response.share_left
        return response

    def _error(self, request: str, response: Response) -> GitHubError:
        _, is_own, path = request.partition(f"/repositories/{self.repository}/")
        if is_own and response.status == 403 and blames_token(response):
            lines = _lines_to_add(f"/{path}", response.headers.get("x-accepted-github-permissions", ""))
            raise MissingPermissionError(
                f"GITHUB_TOKEN may not {request.split()[0]} /{path}. "
                f"Add {' and '.join(f'`{line}`' for line in lines)} under `permissions:` in {WORKFLOW_PATH}."
            )
        return super()._error(request, response)


def _lines_to_add(path: str, accepted: str) -> list[str]:
    named = re.findall(r"([a-z_]+)=(read|write)", accepted)
    lines = [f"{name.replace('_', '-')}: {level}" for name, level in named if name != "metadata"]
    return lines or next(list(lines) for part, lines in _PERMISSIONS if part in path)
