"""Sends one signed delivery over and over to a server on loopback, each time under a new id.

An HTTP library would cost more per request than the bare server does, and so hide the difference.
"""

from __future__ import annotations

import hmac
import json
import selectors
import socket
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import cycle

from tests.standin.server import SECRET
from tests.standin.world import Json

CONNECTIONS = 32


@dataclass(frozen=True)
class Answers:
    per_second: float
    seconds: dict[str, float]  # How long each delivery waited, by its id.


def signed(event: str, payload: Json) -> bytes:
    """A request, but for its first line and its id."""
    body = json.dumps(payload, separators=(",", ":")).encode()
    headers = {
        "Host": "127.0.0.1",
        "User-Agent": "GitHub-Hookshot/0",
        "Content-Type": "application/json",
        "Content-Length": len(body),
        "X-GitHub-Event": event,
        "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode() + b"\r\n" + body


def flood(port: int, requests: Sequence[bytes], status: int, seconds: float) -> Answers:
    """Each connection sends its next delivery as soon as its last is answered, which must be with `status`."""
    upcoming, run, waited = enumerate(cycle(requests)), uuid.uuid4().hex, {}
    in_flight: dict[socket.socket, tuple[str, float]] = {}

    def send(connection: socket.socket) -> None:
        count, request = next(upcoming)
        in_flight[connection] = (f"{run}-{count}", time.perf_counter())
        connection.sendall(f"POST /webhook HTTP/1.1\r\nX-GitHub-Delivery: {run}-{count}\r\n".encode() + request)

    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        start = time.perf_counter()
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, connection)
            send(connection)
        while in_flight:
            if not (ready := selector.select(10)):
                raise TimeoutError("no answer within GitHub's 10 s")
            for key, _ in ready:
                answer, now = key.data.recv(4096), time.perf_counter()  # aiohttp sends a short answer in one piece.
                if not answer.startswith(b"HTTP/1.1 %d" % status):
                    raise RuntimeError(f"expected {status}, got {answer[:80]!r}")
                delivery, sent = in_flight.pop(key.data)
                waited[delivery] = now - sent
                if now - start < seconds:
                    send(key.data)
        return Answers(len(waited) / (time.perf_counter() - start), waited)
