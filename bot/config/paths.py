"""The config's patterns for paths, which are lines of a .gitignore. None of them backtracks."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

_MAX_PATH_LENGTH = 1000
_TOKEN = re.compile(r"\[[!^]?+\]?+[^\]]*+\]|.", re.DOTALL)  # A set of characters, or one character.


@dataclass(frozen=True)
class _PathPattern:
    names: tuple[re.Pattern[str] | None, ...]  # None stands for `**`, any number of folders.
    only_folders: bool
    is_negated: bool

    def depths(self, path: list[str]) -> set[int]:
        """Each number of the path's leading names that the pattern can cover."""
        reached = {0}
        for name in self.names:
            if name:
                reached = {at + 1 for at in reached if at < len(path) and name.fullmatch(path[at])}
            elif reached:
                reached = set(range(min(reached), len(path) + 1))
        return reached - {len(path)} if self.only_folders else reached


@lru_cache(maxsize=4096)
def _read(line: str) -> _PathPattern | None:
    """None for a line that names nothing, as a comment or an unclosed bracket does."""
    line = line.removeprefix(".").rstrip() if line.startswith("./") else line.rstrip()
    if line in ("", "/") or line.startswith("#"):
        return None
    if line == "!":
        raise ValueError
    body = line.removeprefix("!")
    names = body.removeprefix("/").removesuffix("/").split("/")
    if "/" not in body.removesuffix("/"):
        names.insert(0, "**")
    if names[-1] == "**":  # Whatever is inside, but not the folder itself.
        names += [] if body.endswith("/") and set(names) != {"**"} else ["*"]
    if any("[" in _TOKEN.findall(name) for name in names):
        return None
    return _PathPattern(tuple(None if it == "**" else _compile(it) for it in names), body.endswith("/"), body != line)


def _compile(name: str) -> re.Pattern[str]:
    pieces = [""]
    for token in _TOKEN.findall(name):
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += re.sub(r"^\[!", "[^", token) if token[0] == "[" else "." if token == "?" else re.escape(token)
    # An atomic group takes the first place of its piece and never tries another.
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1] if piece)
    return re.compile(f"{pieces[0]}{middle}.*{pieces[-1]}" if len(pieces) > 1 else pieces[0], re.DOTALL)


def check_path_pattern(pattern: str) -> str:
    if "\\" in pattern:
        raise ValueError("must use / between folders")
    try:
        _read(pattern)
    except (ValueError, re.error):
        raise ValueError("must be a path pattern as in .gitignore") from None
    return pattern


def covers(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a `.gitignore` of these lines would name `path`.

    The last line that names the file decides, or else the last that names one of its folders.
    """
    if len(path) > _MAX_PATH_LENGTH:
        return False
    names, by_folder = re.sub(r"^\.?/", "", path.replace("\\", "/")).split("/"), None
    for pattern in filter(None, map(_read, reversed(patterns))):
        depths = pattern.depths(names)
        if len(names) in depths:
            return not pattern.is_negated
        if depths and by_folder is None:
            by_folder = not pattern.is_negated
    return bool(by_folder)
