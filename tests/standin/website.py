"""The stand-in with the few pages that a person uses: creating an App from a manifest, installing it, and issues."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Callable
from html import escape
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode

from bot.runners.server.web.pages.markdown import as_html
from tests.standin.routes import RefusalError, Response, found
from tests.standin.server import PEM, SECRET, GitHub
from tests.standin.world import APP_SLUG, Json, Repo, app

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif } body { max-width: 46rem; margin: 2rem auto }
article { margin: 1rem 0; padding: 0 1rem; border: 1px solid #8886; border-radius: 8px } pre { overflow: auto }
input[name=title], textarea { display: block; width: 100%; margin-bottom: 1rem }
"""


class Website(GitHub):
    def __init__(self) -> None:
        self.codes: dict[str, Json] = {}  # The manifests that have been posted and not yet converted.
        self.created: list[Json] = []
        self.webhook_secret: str | None = SECRET  # GitHub may give none.
        self.draft = ("", "")  # The title and body that the form for a new issue starts with.
        self.after_install: Callable[[Repo], None] = lambda _: None
        super().__init__()

    def repo(self, name: str, private: bool = False) -> Repo:
        repo = super().repo(name, private)
        repo.web = f"{self.url}/{name}"
        return repo

    def accept(self, manifest: Json) -> str:
        """What GitHub does when a person confirms. Returns the code."""
        if {"installation", "installation_repositories"} & set(manifest["default_events"]) or not manifest["url"]:
            raise RefusalError(422, "Invalid GitHub App configuration")
        self.codes[code := secrets.token_hex(20)] = manifest
        return code

    def _route(self, request: BaseHTTPRequestHandler, path: str, query: dict[str, str], body: bytes) -> Response:
        pages = {
            r"POST (?:/organizations/([^/]+))?/settings/apps/new": self._confirm,
            r"POST /app-manifests/([^/]+)/conversions": self._convert,
            rf"(GET|POST) /apps/{APP_SLUG}/installations/new": self._install,
            r"(GET|POST) /(?!repos/)([^/]+/[^/]+)/issues/new": self._new_issue,
            r"GET /(?!repos/)([^/]+/[^/]+)/(?:issues|pull)/(\d+)": self._issue,
        }
        for pattern, page in pages.items():
            if hit := re.fullmatch(pattern, f"{request.command} {path}"):
                return page(query | dict(parse_qsl(body.decode())), *hit.groups())
        if (request.command, path) == ("PATCH", "/app/hook/config"):
            self._as_app(request.headers.get("Authorization", " ").split(" ")[-1])
            self.webhook_secret = json.loads(body)["secret"]
            return Response(200, {"url": self.webhook})
        return super()._route(request, path, query, body)

    def _confirm(self, form: dict[str, str], organisation: str | None) -> Response:
        manifest = json.loads(form["manifest"])
        back = f"{manifest['redirect_url']}?{urlencode({'code': self.accept(manifest), 'state': form['state']})}"
        owner = escape(organisation or "you")
        return _page(f"Create {manifest['name']}", f'<a href="{escape(back)}">Create GitHub App for {owner}</a>')

    def _convert(self, _: dict[str, str], code: str) -> Response:
        self.created.append(manifest := found(self.codes.pop(code, None)))
        self.webhook = manifest["hook_attributes"]["url"]
        own = {"name": manifest["name"], "html_url": f"{self.url}/apps/{APP_SLUG}"}
        return Response(201, {**app(), **own, "pem": PEM, "webhook_secret": self.webhook_secret, "client_secret": "c"})

    def _install(self, _: dict[str, str], method: str) -> Response:
        repo = next(iter(self.repos.values()))
        if method == "GET":
            return _page("Install the App", f'<form method="post"><button>Install on {repo.name}</button></form>')
        if repo.installation is None:
            self.after_install(self.install(repo))
        return _see(f"{repo.web}/issues/new")

    def _new_issue(self, form: dict[str, str], method: str, name: str) -> Response:
        repo = found(self.repos.get(name))
        if method == "POST":
            return _see(f"{repo.web}/issues/{repo.open_issue(form.get('body'), form.get('title', 'Crash'), 'you')}")
        title, body = map(escape, self.draft)
        return _page(
            f"New issue in {name}",
            f'<form method="post"><input name="title" aria-label="Title" value="{title}">'
            f'<textarea name="body" aria-label="Body" rows="24" wrap="off">{body}</textarea>'
            "<button>Submit new issue</button></form>",
        )

    def _issue(self, form: dict[str, str], name: str, number: str) -> Response:
        repo = found(self.repos.get(name))
        issue, looks = found(repo.issues.get(int(number))), int(form.get("looks", 0))
        texts = [
            f"<article><p><b>{escape(it['user']['login'])}</b></p>{as_html(it['body'] or '', repo.web)}</article>"
            for it in (issue, *repo.thread(int(number)))
        ]
        labels = escape(", ".join(repo.label_names(int(number))) or "none")
        footer = f'<p>Labels: {labels}. <a href="{repo.web}/issues/new">Open another issue</a></p>'
        if issue["user"]["login"] == "you" and not repo.label_names(int(number)) and looks < 30:
            footer = f'<meta http-equiv="refresh" content="1; url=?looks={looks + 1}"><p>Waiting for the bot…</p>'
        return _page(f"{issue['title']} #{number}", "".join(texts) + footer)


def _page(heading: str, html: str) -> Response:
    head = f"<!doctype html><title>{escape(heading)}</title><style>{_STYLE}</style>"
    text = f"{head}<p>A stand-in for GitHub</p><h1>{escape(heading)}</h1>{html}"
    return Response(200, text.encode(), {"Content-Type": "text/html; charset=utf-8"})


def _see(address: str) -> Response:
    return Response(303, b"", {"Location": address})
