"""Finds issues by the words of their titles and their failures. Its patterns suit both Python and PostgreSQL."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Text, cast, exists, literal, select

from bot.store.database import Readable
from bot.store.issues import issues
from bot.store.sightings import sightings

_MOST_WORDS = 6  # Looked for one by one. Each costs a pass over the examples.
_START, _END = "(?<![a-z0-9])", "(?![a-z0-9])"
# A failure is stored as JSON, of which only these values are searched: no key, line number or excerpt.
_IN_A_VALUE = r'"(?:kind|message|function|file|test|pass_name)":"(?:[^"\\]*\\.)*[^"\\]*'
_AFTER_A_LINE_BREAK = r"(?<=\\n)"


def mentioning(connection: Readable, repository: int, words: Sequence[str]) -> set[int]:
    """The issues that have these words in a row or, where none does, that have each of the longest somewhere."""
    every = select(issues.c.number).where(issues.c.repository_id == repository)
    found = set(connection.scalars(every.where(_has(connection, words))))
    if found or len(words) == 1:
        return found
    longest = sorted(dict.fromkeys(words), key=len, reverse=True)[:_MOST_WORDS]
    return set(connection.scalars(every.where(*(_has(connection, [word]) for word in longest))))


def _has(connection: Readable, phrase: Sequence[str]) -> ColumnElement[bool]:
    as_stored = [json.dumps(word)[1:-1] for word in phrase]
    names = [word.removesuffix("()") for word in as_stored]
    # LIKE spares most rows the pattern. SQLite's ignores case as it is, and is quicker without a lowered copy.
    contains = sightings.c.failure.contains if connection.dialect.name == "sqlite" else sightings.c.failure.icontains
    in_example = exists().where(
        sightings.c.repository_id == issues.c.repository_id,
        sightings.c.example_of == literal("#", Text) + cast(issues.c.number, Text),
        *(contains(name, autoescape=True) for name in sorted(names, key=len, reverse=True)[:_MOST_WORDS]),
        sightings.c.failure.regexp_match(
            f"(?i){_IN_A_VALUE}{_pattern(as_stored, f'(?:{_START}|{_AFTER_A_LINE_BREAK})')}"
        ),
    )
    return issues.c.title.regexp_match(f"(?i){_pattern(phrase, _START)}") | in_example


def _pattern(phrase: Sequence[str], start: str) -> str:
    """A word may go on, as "overflow" does in "overflows". A number and a function written as `f()` may not."""
    parts = []
    for word in phrase:
        name = word.removesuffix("()") or word
        parts.append(re.escape(name) + (rf"{_END}(?:\(\))?" if name != word or word.isdecimal() else ""))
    return (start if phrase[0][0].isalnum() else "") + "[ _-]".join(parts)
