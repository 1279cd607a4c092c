"""The servers that the service is measured beside. Run as a script, with the service's own settings.

`bare` checks a delivery's signature and does nothing else. `naive` is the usual first bot: it comments on what the
payload says, from memory, and tries again on an error.
"""

from __future__ import annotations

import asyncio
import hmac
import os
import sys

from aiohttp import ClientSession, web

SECRET = os.environ["GITHUB_WEBHOOK_SECRET"].encode()
_working: set[asyncio.Task[None]] = set()


async def bare(request: web.Request) -> web.Response:
    expected = "sha256=" + hmac.new(SECRET, await request.read(), "sha256").hexdigest()
    is_signed = hmac.compare_digest(expected, request.headers.get("X-Hub-Signature-256", ""))
    return web.Response(status=200 if is_signed else 401)


async def naive(request: web.Request) -> web.Response:
    payload, event = await request.json(), request.headers["X-GitHub-Event"]
    if (event, payload["action"]) == ("issues", "opened"):
        number, text = payload["issue"]["number"], payload["issue"]["body"]
    elif event == "check_run":
        number, text = payload["check_run"]["pull_requests"][0]["number"], "A check failed."
    else:
        return web.Response()
    token = f"token-of-{payload['installation']['id']}"
    task = asyncio.create_task(_comment(f"{payload['repository']['url']}/issues/{number}/comments", text, token))
    _working.add(task)
    task.add_done_callback(_working.discard)
    return web.Response()


async def _comment(url: str, text: str, token: str) -> None:
    async with ClientSession(headers={"Authorization": f"Bearer {token}"}) as client:
        for _ in range(10):
            if (await client.post(url, json={"body": text})).ok:
                return


async def healthz(_: web.Request) -> web.Response:
    return web.json_response({"pending": len(_working)})


if __name__ == "__main__":
    application = web.Application()
    application.router.add_post("/webhook", {"bare": bare, "naive": naive}[sys.argv[1]])
    application.router.add_get("/healthz", healthz)
    web.run_app(application, host="127.0.0.1", port=int(os.environ["PORT"]), access_log=None, print=None)
