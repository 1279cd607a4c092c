"""Hints kept as data, and the conditions under which one fits a failure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from bot.model.failure import Failure, Frame
from bot.model.knowledge import read_data

_MAX_FRAMES = 200


@dataclass(frozen=True, slots=True)
class Hint:
    """It fits when every condition that it has holds. A condition lists alternatives."""

    text: str  # Markdown of ours.
    source: str = ""
    tools: Sequence[str] = ()
    kinds: Sequence[str] = ()
    message: Sequence[str] = ()  # Pieces of the message.
    report: Sequence[str] = ()  # Pieces of anything in the report.
    used_in: Sequence[str] = ()  # Pieces of a frame of the first stack.
    not_used_in: Sequence[str] = ()
    freed_in: Sequence[str] = ()  # Pieces of a frame of the stack that freed the memory.
    not_freed_in: Sequence[str] = ()


def fitting_hints(file: str, table: str, failure: Failure) -> Iterator[Hint]:
    """The rows of a table in `data/FILE.toml` that fit, in their order."""
    freed = failure.stack("freed")
    freer = _describe(freed.frames if freed else ())
    user = _describe(failure.stacks[0].frames if failure.stacks else ())
    position = _describe([failure.position] if failure.position else ())
    report = "\n".join((failure.message, failure.excerpt, failure.command or "", position, user))
    for hint in _hints(file, table):
        wanted = ((hint.message, failure.message), (hint.report, report), (hint.used_in, user), (hint.freed_in, freer))
        if (
            (not hint.tools or failure.tool in hint.tools)
            and (not hint.kinds or failure.kind in hint.kinds)
            and all(not pieces or _holds_any(text, pieces) for pieces, text in wanted)
            and not (_holds_any(user, hint.not_used_in) or _holds_any(freer, hint.not_freed_in))
        ):
            yield hint


def _holds_any(text: str, pieces: Sequence[str]) -> bool:
    return any(piece in text for piece in pieces)


def _describe(frames: Sequence[Frame]) -> str:
    return "\n".join(
        f"{frame.function or ''} {frame.file or ''} {frame.module or ''}" for frame in frames[:_MAX_FRAMES]
    )


@cache
def _hints(file: str, table: str) -> tuple[Hint, ...]:
    return tuple(Hint(**row) for row in read_data(__file__, file)[table])
