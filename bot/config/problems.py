"""What is wrong with a config file, said so that its author can mend it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

KeyPath = tuple[str | int, ...]

_MAX_PROBLEMS = 20
_MAX_KEY_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Problem:
    line: int | None
    key: str  # Such as "known[0].match.tool"; "" for the file as a whole. It is the file's text: escape it.
    cause: str  # Our own words only.
    nearest: str | None = None  # The right key or value that was probably meant.

    def __str__(self) -> str:
        parts = (f"line {self.line}" if self.line else "", self.key, self.cause)
        return ": ".join(filter(None, parts)) + (f" (did you mean {self.nearest}?)" if self.nearest else "")


class ConfigError(ValueError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        in_order = sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0)
        self.problems = tuple(in_order[:_MAX_PROBLEMS])
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def key_name(path: KeyPath) -> str:
    """`known[0].issue`, with any character that a terminal would hide or obey spelled out."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{repr(step[:_MAX_KEY_LENGTH])[1:-1]}" for step in path)
    return "".join(steps).removeprefix(".")
