"""Adds what a title or a sentence says of a failure to what the tools printed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bot.model.failure import Failure
from bot.parse.stacks import signals


def with_mention(mention: Failure, failures: Sequence[Failure]) -> list[Failure]:
    """It is mostly one of them in fewer words, so it counts only where no crash says why it happened."""
    crashes = [failure for failure in failures if failure.is_crash and failure.tool != "test"]
    if not crashes:
        is_repeat = any(mention.message[:40] in failure.excerpt for failure in failures) or (
            failures and not mention.is_crash
        )
        return list(failures) if is_repeat else [*failures, mention]
    if mention.kind in signals.KINDS or not mention.is_crash or not all(map(_is_bare, crashes)):
        return list(failures)
    return [_explained(failure, mention) if failure is crashes[0] else failure for failure in failures]


def _is_bare(failure: Failure) -> bool:
    return failure.kind in (signals.UNKNOWN, "abrt")


def _explained(dump: Failure, cause: Failure) -> Failure:
    excerpt = f"{cause.excerpt}\n{dump.excerpt}"
    return replace(
        dump, tool=cause.tool, kind=cause.kind, message=cause.message, position=cause.position, excerpt=excerpt
    )
