"""Adds what an issue's title says to what its body shows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.model.failure import Failure
from bot.parse.stacks import signals

WORD = re.compile(r"\w{2,}+")


def with_title(named: Failure, failures: Sequence[Failure]) -> tuple[Failure, ...]:
    """The body's failures and the one that the title names, which is mostly one of them in fewer words."""
    crashes = [failure for failure in failures if failure.is_crash]
    if any(_repeats(named, failure) for failure in failures) or (crashes and named.kind in signals.KINDS):
        return tuple(failures)
    if crashes and all(failure.kind in signals.KINDS for failure in crashes):
        return tuple(_explained(failure, named) if failure is crashes[0] else failure for failure in failures)
    return (*failures, named)


def _repeats(named: Failure, failure: Failure) -> bool:
    words = set(WORD.findall(named.message))
    return 2 * len(words.intersection(WORD.findall(failure.excerpt))) >= len(words)


def _explained(dump: Failure, cause: Failure) -> Failure:
    excerpt = f"{cause.excerpt}\n{dump.excerpt}"
    return replace(
        dump, tool=cause.tool, kind=cause.kind, message=cause.message, position=cause.position, excerpt=excerpt
    )
