"""The word lists of data/words.toml, read when first needed, and what a phrase is about."""

from __future__ import annotations

import re
from functools import cache

from bot.model.knowledge import read_data


@cache
def _table(name: str) -> dict[str, frozenset[str]]:
    return {key: frozenset(text.split()) for key, text in read_data(__file__, "words")[name].items()}


@cache
def words(*lists: str) -> frozenset[str]:
    return frozenset().union(*(_table("lists")[name] for name in lists))


def families() -> dict[str, frozenset[str]]:
    return _table("families")


def last_named(phrase: str, **topics: re.Pattern[str]) -> str | None:
    """What a phrase introduces is what it names last: "this script prints this log:" comes before a log."""
    mentions = ((hit.end(), topic) for topic, pattern in topics.items() for hit in pattern.finditer(phrase))
    return max(mentions, default=(0, None))[1]
