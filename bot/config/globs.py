"""The config's patterns. Users write globs, never regular expressions."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from pathspec import GitIgnoreSpec

_MAX_PATH_LENGTH = 1000


def matches(glob: str, text: str) -> bool:
    """Only `*` is wild: brackets are common in names, as in `operator[]` and `test_read[empty]`."""
    return fnmatchcase(text, glob.replace("[", "[[]").replace("?", "[?]"))


def occurs(glob: str, text: str) -> bool:
    return matches(f"*{glob}*", text)


@lru_cache(maxsize=1024)
def _path_spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(
        (pattern.removeprefix(".") if pattern[:2] == "./" else pattern for pattern in patterns), backend="simple"
    )


def check_path_pattern(pattern: str) -> str:
    if "\\" in pattern:
        raise ValueError("must use / between folders")
    try:
        _path_spec((pattern,))
    except (ValueError, re.error):  # pathspec lets the errors of `re` through, beside its own.
        raise ValueError("must be a path pattern as in .gitignore") from None
    return pattern


def covers(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a `.gitignore` of these lines would name `path`."""
    return len(path) <= _MAX_PATH_LENGTH and _path_spec(patterns).match_file(path.replace("\\", "/"))
