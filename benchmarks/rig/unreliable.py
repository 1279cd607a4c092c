"""A stand-in for GitHub on a bad day: it fails requests, and delivers events late, out of order and twice."""

from __future__ import annotations

import copy
import random
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler

from tests.standin.routes import Response
from tests.standin.server import GitHub
from tests.standin.world import Json

ERROR_SHARE = 0.05
DUPLICATE_SHARE = 0.1
WINDOW = 20  # The next delivery is any of this many that wait.


class UnreliableGitHub(GitHub):
    def __init__(self, seed: int) -> None:
        self.is_failing = False
        self.tally: Counter[str] = Counter()
        self._errors, self._order = random.Random(f"errors {seed}"), random.Random(f"order {seed}")
        self._waiting: list[tuple[str, Json, str | None]] = []
        self._refuses_until = 0.0
        super().__init__()

    def refuse_tokens(self, seconds: float) -> None:
        """As while a new token has not reached all of GitHub's servers."""
        self._refuses_until = time.monotonic() + seconds

    def deliver(self, event: str, payload: Json, guid: str | None = None) -> Json:
        if not self.is_failing or payload["sender"]["login"] == self.bot:
            return super().deliver(event, payload, guid)
        self._waiting.append((event, copy.deepcopy(payload), None))
        self.tally["events"] += 1
        return {}

    def release(self, keep: int = WINDOW) -> None:
        """Delivers until no more than `keep` wait."""
        while len(self._waiting) > keep:
            event, payload, guid = self._waiting.pop(self._order.randrange(len(self._waiting)))
            record = super().deliver(event, payload, guid)
            self.tally["failed deliveries"] += record["status"] != "OK"
            if self._order.random() < DUPLICATE_SHARE:
                self._waiting.append((event, payload, record["guid"]))
                self.tally["duplicates"] += 1

    def _api(self, request: BaseHTTPRequestHandler, body: bytes) -> Response:
        draw = self._errors.random()
        if self.is_failing and time.monotonic() < self._refuses_until:
            with self.lock:
                self.tally["401s"] += 1
            return Response(401, {"message": "Bad credentials"})
        if not self.is_failing or draw >= ERROR_SHARE:
            return super()._api(request, body)
        if draw < ERROR_SHARE / 2:  # The request takes effect all the same.
            super()._api(request, body)
        with self.lock:
            self.tally["server errors"] += 1
        return Response(502, {"message": "Server Error"})
