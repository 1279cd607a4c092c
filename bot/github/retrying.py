"""GitHub for a command that a person is watching: it only reads, and it waits where a job would be put off."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bot.github.api import Api, Query
from bot.github.errors import RateLimitError, UnavailableError
from bot.github.response import Response

_RETRY_SECONDS = (1, 4, 12)


@dataclass(frozen=True)
class RetryingClient(Api):
    wait: Callable[[float, str], None] = field(kw_only=True)  # Returns after so many seconds, and shows the cause.

    def anonymous(self) -> Api:
        return replace(self, credentials=None)

    def _call(self, verb: str, path: str, query: Query, body: object, *, write: bool) -> Response:
        if write:
            raise TypeError(f"a reader cannot send {verb}")
        retries = iter(_RETRY_SECONDS)
        while True:
            try:
                return super()._call(verb, path, query, body, write=False)
            except RateLimitError as limit:
                self.wait(max(1, limit.seconds), "GitHub's rate limit is used up")
            except UnavailableError as error:
                if (seconds := next(retries, None)) is None:
                    raise
                self.wait(seconds, str(error))
