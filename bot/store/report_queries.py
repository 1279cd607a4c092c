"""Reads a whole registry at once, for its pages and for `dejacrash known`."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    FromClause,
    Select,
    Text,
    bindparam,
    case,
    cast,
    exists,
    func,
    literal,
    select,
)

from bot.model.check import Log
from bot.model.stored import Repository
from bot.store.checks import results
from bot.store.corrections import corrections
from bot.store.database import Readable, fetch, first
from bot.store.issues import issues
from bot.store.repositories import repositories
from bot.store.sightings import sightings
from bot.store.threads import links

_IS_SHOWN = ~repositories.c.private & repositories.c.installation.is_not(None)
_MOST_RUNS = 20_000


@dataclass(frozen=True)
class Linked:
    """A thread that the bot linked to `issue`."""

    issue: str
    repository: str
    thread: int
    at: float


@dataclass(frozen=True)
class Run:
    """One failure in CI on one pull request, or else on one commit, however many jobs showed it."""

    signature: str
    pull: int | None
    sha: str
    at: float
    sighting_id: int


def shown(connection: Readable) -> list[Repository]:
    """Public, and with the App installed."""
    query = select(repositories).where(_IS_SHOWN).order_by(func.lower(repositories.c.name))
    return fetch(connection, Repository, query)


def shown_named(connection: Readable, name: str) -> Repository | None:
    query = select(repositories).where(_IS_SHOWN, func.lower(repositories.c.name) == name.lower())
    return first(connection, Repository, query)


def with_examples(connection: Readable, repository: int) -> set[str]:
    """The references that examples stand for. Reads nothing but an index."""
    query = select(sightings.c.example_of).where(
        sightings.c.repository_id == repository, sightings.c.example_of.is_not(None)
    )
    return set(_words(connection, query))


def numbers(connection: Readable, repository: int) -> set[int]:
    return _numbers(connection, select(issues.c.number).where(issues.c.repository_id == repository))


def mentioning(connection: Readable, repository: int, words: Sequence[str]) -> set[int]:
    """The issues that have each word in their title or in one of their examples."""
    own = (sightings.c.repository_id == repository) & (sightings.c.example_of == _prefixed("#", issues.c.number))
    query = select(issues.c.number).where(issues.c.repository_id == repository)
    for word in words:
        in_example = exists().where(own, _holds(connection, sightings.c.failure, json.dumps(word)[1:-1]))
        query = query.where(_holds(connection, issues.c.title, word) | in_example)
    return _numbers(connection, query)


def opened(connection: Readable, repository: int, since: float, among: Collection[int] | None) -> dict[int, float]:
    """When each issue was opened."""
    query = select(issues.c.number, issues.c.created_at).where(
        issues.c.repository_id == repository, issues.c.created_at >= since
    )
    if among is not None:
        query = query.where(issues.c.number.in_(_inlined(among)))
    return dict(connection.execute(query).all())


def linked(connection: Readable, home: int, since: float, among: Collection[int] | None) -> list[Linked]:
    """Only the sure links, and only from repositories that are shown."""
    query = _links_to(home).where(
        _IS_SHOWN, links.c.issue.startswith("#"), links.c.confidence == "known", links.c.linked_at >= since
    )
    if among is not None:
        query = query.where(links.c.issue.in_(_inlined([f"#{number}" for number in among])))
    return fetch(connection, Linked, query)


def every_link(connection: Readable, home: int, among: Collection[str]) -> list[Linked]:
    """From private repositories too, so for the operator alone."""
    query = _links_to(home).where(links.c.issue.in_(among)).order_by(repositories.c.name, links.c.thread)
    return fetch(connection, Linked, query)


def runs(connection: Readable, repository: int) -> list[Run]:
    """Newest first. A result with neither branch nor pull request ran a fork's code, so a stranger wrote its log."""
    is_own_code = results.c.branch.is_not(None) | results.c.pull.is_not(None)
    read = (
        select(_prefixed("check:", results.c.id).label("source"), results.c.pull, results.c.sha)
        .where(results.c.repository_id == repository, results.c.log.in_((Log.READ, Log.CUT)), is_own_code)
        .order_by(results.c.completed_at.desc())
        .limit(_MOST_RUNS)
        .subquery()
    )
    at = func.max(sightings.c.seen_at).label("at")
    query = (
        select(sightings.c.signature, read.c.pull, func.max(read.c.sha).label("sha"), at)
        .add_columns(func.max(sightings.c.id).label("sighting_id"))
        .join_from(read, sightings, (sightings.c.repository_id == repository) & (sightings.c.source == read.c.source))
        .group_by(sightings.c.signature, read.c.pull, case((read.c.pull.is_(None), read.c.sha)))
    )
    return fetch(connection, Run, query.order_by(at.desc()).limit(_MOST_RUNS))


def _links_to(home: int) -> Select[Any]:
    return (
        select(links.c.issue, repositories.c.name.label("repository"), links.c.thread, links.c.linked_at.label("at"))
        .join(repositories, repositories.c.id == links.c.repository_id)
        .where(links.c.home_id == home)
    )


def _numbers(connection: Readable, query: Select[Any]) -> set[int]:
    return set(map(int, _words(connection, query)))


def _words(connection: Readable, query: Select[Any]) -> list[str]:
    """Fetched as one text, which is several times quicker than a row for each of a large tracker's issues."""
    joined = connection.scalar(select(func.aggregate_strings(cast(query.subquery().c[0], Text), " ")))
    return (joined or "").split()


def _in_force(table: FromClause) -> ColumnElement[bool]:
    return ~exists().where(corrections.alias().c.undoes == table.c.id).correlate(table)


def _holds(connection: Readable, column: ColumnElement[str], word: str) -> ColumnElement[bool]:
    # SQLite's LIKE ignores case as it is, and is several times quicker without a lowered copy.
    if connection.dialect.name == "sqlite":
        return column.contains(word, autoescape=True)
    return column.icontains(word, autoescape=True)


def _prefixed(prefix: str, number: ColumnElement[int]) -> ColumnElement[str]:
    return literal(prefix, Text) + cast(number, Text)


def _inlined(values: Collection[Any]) -> BindParameter[Any]:
    """Both databases limit the parameters of one statement."""
    return bindparam(None, list(values), expanding=True, literal_execute=True)
