"""Reads the commented data files, and tests a text against hundreds of their globs at once."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bot.model import globs


def read_data(module_file: str, name: str) -> dict[str, Any]:
    """The file `data/NAME.toml` beside a module."""
    return tomllib.loads((Path(module_file).parent / "data" / f"{name}.toml").read_text("utf-8"))


class Globs:
    """Most globs are a whole name, a start or an end, and all of those are tested in one step."""

    def __init__(self, patterns: Iterable[str]) -> None:
        simple: dict[tuple[bool, bool], list[str]] = defaultdict(list)
        general = []
        for pattern in patterns:
            core = pattern.removeprefix("*").removesuffix("*")
            if "*" in core or pattern == f"*{core}*":
                general.append((globs.longest_literal(pattern), pattern))
            else:
                simple[pattern.startswith("*"), pattern.endswith("*")].append(core)
        self._whole, self._general = frozenset(simple[False, False]), general
        self._starts, self._ends = tuple(simple[False, True]), tuple(simple[True, False])

    def __contains__(self, text: str) -> bool:
        if text in self._whole or text.startswith(self._starts) or text.endswith(self._ends):
            return True
        return any(globs.matches(pattern, text) for piece, pattern in self._general if piece in text)
