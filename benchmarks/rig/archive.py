"""A stand-in for GitHub with one tracker of any size, whose old issues and comments are made up page by page."""

from __future__ import annotations

import time
from bisect import bisect_left
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlencode

from benchmarks.rig import function_name
from tests.standin.routes import Response
from tests.standin.server import GitHub
from tests.standin.world import Json
from tests.support.reports import complete, overflow

CRASH_EVERY = 10  # Of the issues; the others are prose.
_PROSE = "The documentation of this option does not say what happens when it is given twice.\n\n" * 8


def crash_of(number: int) -> str:
    return overflow(function_name(number))


class Archive(GitHub):
    """`tracker` has the issues 1 to `size`, each with one comment. Whatever is opened later is the stand-in's own."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, self.tracker = size, self.repo("acme/compiler")
        self._start = time.time() - 30 * 86_400 - 60 * size
        self._issue_form = self.tracker.new_thread("A report", "", "reporter", "issues")
        self._comment_form = self.tracker.add_comment(self._issue_form["number"], "Thanks for this.", "maintainer")
        for made in (self.tracker.issues, self.tracker.comments, self.tracker.timelines):
            made.clear()
        self.tracker.first_number = size + 1

    def _route(self, request: BaseHTTPRequestHandler, path: str, query: dict[str, str], body: bytes) -> Response:
        match path.removeprefix(f"/repos/{self.tracker.name}/").split("/"):
            case ["issues"]:
                return self._page(self._issue, path, query)
            case ["issues", "comments"]:
                return self._page(self._comment, path, query)
            case ["issues", number, *part] if number.isdecimal() and int(number) <= self.size:
                lists = {"comments": [self._comment(int(number))]}
                return Response(200, lists.get(part[0], []) if part else self._issue(int(number)))
        return super()._route(request, path, query, body)

    def _page(self, item: Callable[[int], Json], path: str, query: dict[str, str]) -> Response:
        numbers = range(1, self.size + 1)
        first = max(bisect_left(numbers, query.get("since", ""), key=self._stamp), int(query.get("after", 0)))
        page = numbers[first : first + 100]
        link = f'<{self.url}{path}?{urlencode(query | {"after": first + 100})}>; rel="next"'
        return Response(200, list(map(item, page)), {"Link": link} if first + 100 < self.size else {})

    def _issue(self, number: int) -> Json:
        body = _PROSE if number % CRASH_EVERY else complete(crash_of(number))
        return self._issue_form | self._common(number) | {"number": number, "body": body}

    def _comment(self, number: int) -> Json:
        return self._comment_form | self._common(number) | {"issue_url": f"{self.tracker.url}/issues/{number}"}

    def _common(self, number: int) -> Json:
        stamp, web = self._stamp(number), f"{self.tracker.web}/issues/{number}"
        return {"id": number, "created_at": stamp, "updated_at": stamp, "html_url": web}

    def _stamp(self, number: int) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._start + 60 * number))
