"""What only GraphQL tells of closed issues: "Close as duplicate", and the change that closed one with no comment.

Where GraphQL fails, as on an older Enterprise Server or without a token, nothing is known and all else goes on.
"""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterator
from typing import Any

from pydantic import AliasPath, Field

from bot.github.api import Api
from bot.github.errors import GitHubError
from bot.github.types import Payload, Time, nested
from bot.model.fix import Fix
from bot.model.reference import Reference
from bot.model.stored import Repository

log = logging.getLogger(__name__)

_BATCH = 50
_DUPLICATE = "duplicateOf { number repository { nameWithOwner } }"
_CLOSER = """timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { closer {
  ... on PullRequest { number mergedAt mergeCommit { oid } author { login __typename } repository { databaseId } }
  ... on Commit { oid committedDate writer: author { user { login } } repository { databaseId } }
} } } }"""


class _Closer(Payload):
    repository: int | None = nested("repository", "databaseId")
    number: int | None = None
    merge_commit: str | None = nested("mergeCommit", "oid")
    merged_at: Time = Field(0, alias="mergedAt")
    author: str | None = nested("author", "login")
    author_type: str | None = nested("author", "__typename")
    oid: str | None = None
    committed_at: Time = Field(0, alias="committedDate")
    writer: str | None = nested("writer", "user", "login")


class _Marks(Payload):
    original: int | None = nested("duplicateOf", "number")
    original_in: str | None = nested("duplicateOf", "repository", "nameWithOwner")
    closer: _Closer | None = Field(None, validation_alias=AliasPath("timelineItems", "nodes", 0, "closer"))


def originals(api: Api, repository: Repository, numbers: Collection[int]) -> dict[int, Reference]:
    """The issue that each of these was closed as a duplicate of."""
    found = _ask_if_able(api, repository, numbers, _DUPLICATE)
    return {n: Reference(it.original_in, it.original).seen_from(repository.name) for n, it in found if it.original}


def closers(api: Api, repository: Repository, numbers: Collection[int]) -> dict[int, Fix]:
    """The pull request or the commit of this repository that closed each of these."""
    found = _ask_if_able(api, repository, numbers, _CLOSER)
    return {number: fix for number, marks in found if (fix := _as_fix(marks.closer, repository))}


def closer(api: Api, repository: Repository, number: int) -> Fix | None:
    """Unlike the others, this raises where GraphQL fails."""
    [(_, marks)] = _ask(api, repository, [number], _CLOSER)
    return _as_fix(marks.closer, repository)


def _as_fix(it: _Closer | None, repository: Repository) -> Fix | None:
    if not it or it.repository != repository.id:
        return None
    commit, author = it.merge_commit or it.oid, None if it.author_type == "Bot" else it.author or it.writer
    return Fix(commit, it.number, landed_at=it.merged_at or it.committed_at, author=author) if commit else None


def _ask_if_able(
    api: Api, repository: Repository, numbers: Collection[int], fields: str
) -> Iterator[tuple[int, _Marks]]:
    try:
        yield from _ask(api, repository, numbers, fields)
    except GitHubError as error:
        log.info("went on without GraphQL", extra={"cause": str(error)})


def _ask(api: Api, repository: Repository, numbers: Collection[int], fields: str) -> Iterator[tuple[int, _Marks]]:
    (owner, _, name), listed = repository.name.partition("/"), sorted(numbers)
    for batch in (listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH)):
        issues = " ".join(f"issue{number}: issue(number: {number}) {{ ...marks }}" for number in batch)
        query = (
            f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {issues} }} }}\n"
            f"fragment marks on Issue {{ {fields} }}"
        )
        answer: dict[str, Any] = api.graphql(query, {"owner": owner, "name": name})["repository"] or {}
        yield from ((number, _Marks.model_validate(answer.get(f"issue{number}") or {})) for number in batch)
