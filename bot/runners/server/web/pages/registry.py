"""`/registry`: what the bot has learned of each public repository."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from itertools import islice
from typing import Any, Generic, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.match import signature
from bot.model.culprit import title
from bot.model.sighting import Sighting
from bot.model.stored import StoredIssue
from bot.pipeline.load.reader import Reader
from bot.runners.server.web.pages import views
from bot.runners.server.web.pages.hits import WEEKS, Tally, hit_of, weekly
from bot.runners.server.web.pages.layout import RefusalError, not_found, page
from bot.runners.server.web.pages.limiter import LOOKUPS
from bot.runners.server.web.pages.visibility import address_of, public_reader
from bot.runners.server.web.state import SITE
from bot.store import issues, report_queries, sightings

T = TypeVar("T")

PAGE_SIZE = 25
_MOST_WORDS = 6
_MOST_CHARACTERS = 200
_MOST_VARIANTS = 5
_MOST_DUPLICATES_READ = 30


@dataclass(frozen=True)
class Paged(Generic[T]):
    shown: Sequence[T]
    total: int
    number: int
    last: int


@dataclass(frozen=True)
class Row:
    issue: StoredIssue
    failure: str
    standing: views.Standing
    weeks: list[int]


def _of_repository(show: Callable[[web.Request, Reader], web.Response]) -> Handler:
    """Runs a page on the visitors' thread, and only for a repository that has pages."""

    def work(request: web.Request) -> web.Response:
        reader = public_reader(request.app[SITE], "{owner}/{name}".format_map(request.match_info))
        return show(request, reader)

    @wraps(show)
    async def handler(request: web.Request) -> web.Response:
        return await request.app[LOOKUPS].run(partial(work, request))

    return handler


async def repositories(request: web.Request) -> web.Response:
    def work() -> web.Response:
        site = request.app[SITE]
        listed = _paged(request, report_queries.shown(site.database.reader))
        return page("repositories", listed=listed, has_app=site.connected is not None)

    return await request.app[LOOKUPS].run(work)


@_of_repository
def known_issues(request: web.Request, reader: Reader) -> web.Response:
    tally, query = Tally(reader), request.query.get("q", "").strip()
    numbers = tally.known
    if query:
        numbers = numbers & tally.without_duplicates(_search(reader, query))
    hits = tally.recent()
    ranked = sorted(numbers.intersection(hits), key=lambda it: (len(hits[it]), max(hit.at for hit in hits[it]), it))
    listed = _paged(request, (sorted(numbers.difference(hits)) + ranked)[::-1])
    stored = issues.numbered(reader.store, reader.repository.id, listed.shown)
    standings = views.standings(reader.store, reader.repository, stored.values())
    rows = [
        Row(stored[it], _failure(reader, tally, it), standings[it], weekly(hits.get(it, [])))
        for it in listed.shown
        if it in stored
    ]
    return _page("known_issues", reader, listed=listed, rows=rows, query=query)


@_of_repository
def recurring(request: web.Request, reader: Reader) -> web.Response:
    untracked = [it.runs for it in Tally(reader).in_ci if len(it.runs) > 1 and not it.issues]
    listed = _paged(request, untracked)
    latest = {it.id: it for it in sightings.by_ids(reader.store, [runs[0].sighting_id for runs in listed.shown])}
    rows = [
        (views.failure_of(latest[runs[0].sighting_id], reader.config.frame_rules), hits, weekly(hits))
        for runs in listed.shown
        if runs[0].sighting_id in latest and (hits := list(map(hit_of, runs)))
    ]
    return _page("recurring", reader, listed=listed, rows=rows)


@_of_repository
def known_issue(request: web.Request, reader: Reader) -> web.Response:
    tally, repository, rules = Tally(reader), reader.repository, reader.config.frame_rules
    number = tally.kept(int(request.match_info["number"]))
    issue = issues.get(reader.store, repository.id, number)
    if issue is None or number not in tally.known:
        raise not_found("")
    if number != int(request.match_info["number"]):
        raise web.HTTPFound(f"/registry/{repository.name}/{number}")
    variants: dict[str, Sighting] = {}
    for example in _examples(reader, tally, number):
        variants.setdefault(signature(example.failure, rules), example)
    hits = tally.ever(number)
    return _page(
        "known_issue",
        reader,
        issue=issue,
        standing=views.standings(reader.store, repository, [issue])[number],
        failures=[views.failure_of(example, rules) for example in islice(variants.values(), _MOST_VARIANTS)],
        more_failures=max(0, len(variants) - _MOST_VARIANTS),
        listed=_paged(request, hits),
        weeks=weekly(hits),
        corrections=views.taught(reader.store, repository, number),
    )


def _search(reader: Reader, query: str) -> set[int]:
    words = query.split()
    if len(words) > _MOST_WORDS or len(query) > _MOST_CHARACTERS or not all(map(str.isprintable, words)):
        sentence = f"Search for up to {_MOST_WORDS} words of plain text, {_MOST_CHARACTERS} characters in all."
        raise RefusalError(400, "That search is too long", f"{sentence} To look up a whole log, paste it.")
    if query.startswith("#") and query[1:].isdecimal():
        return {int(query[1:])}
    return report_queries.mentioning(reader.store, reader.repository.id, words)


def _failure(reader: Reader, tally: Tally, number: int) -> str:
    own = sightings.examples_of(reader.store, reader.repository.id, f"#{number}")
    examples = own or _examples(reader, tally, number)
    return title(examples[0].failure, reader.config.frame_rules) if examples else ""


def _examples(reader: Reader, tally: Tally, number: int) -> list[Sighting]:
    members = tally.family(number)[: 1 + _MOST_DUPLICATES_READ]
    return [it for member in members for it in sightings.examples_of(reader.store, reader.repository.id, f"#{member}")]


def _paged(request: web.Request, items: Sequence[T]) -> Paged[T]:
    last, wanted = max(1, -(-len(items) // PAGE_SIZE)), request.query.get("page", "1")
    if not (wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= last):
        raise RefusalError(404, "There is no such page", f"This list ends at page {last}.")
    start = (int(wanted) - 1) * PAGE_SIZE
    return Paged(items[start : start + PAGE_SIZE], len(items), int(wanted), last)


def _page(template: str, reader: Reader, **values: Any) -> web.Response:
    repository = reader.repository
    address = partial(address_of, viewer=repository)
    return page(template, repository=repository, address_of=address, span=WEEKS, **values)
