"""Takes the reporter's folders out of a command. The patterns are compiled on first use, to start quickly."""

from __future__ import annotations

import re

from bot.model.names import file_name

_MAX_LENGTH = 4_000
SHELL_WORD = r"""(?:[^\s"']+|"[^"]*"|'[^']*'|["'])+"""
# An absolute path, alone or as an option's value. MSVC's options start with a slash too, but hold no second one.
_ROOT = r"""(?:/[^/\s"':]{1,100}/|~[\w-]*/|\.\.[/\\]|[A-Za-z]:[\\/]|\\\\\w|\$\{?HOME\}?/)"""
_QUOTED_PATH = rf"""(["'])(-[A-Za-z]|[\w-]+=)?({_ROOT}[^"']*)\1"""
_BARE_PATH = rf"""((?:^|\s)(?:-[A-Za-z]{{1,9}}|/F[a-z]|/I)?|[=,@<>("']|(?<=\w\w):)({_ROOT}[^\s"',;:=)]*)"""
# An unquoted Windows folder with spaces, as LLVM's dump prints `C:\Program Files\` or `C:\Users\Ann Lee\`.
_SPACED_FOLDERS = r"\b[A-Za-z]:\\+(?:(?:[\w()]{1,40} ){0,3}[\w.()-]{1,80}\\+){1,12}"
_HOME = r"(?:/home|/Users|[A-Za-z]:[\\/]+Users)[\\/]+[^\\/]+[\\/]*"


def without_paths(command: str) -> str:
    """The command with each path that leads out of the working directory cut down to its last name."""
    command = re.sub(_QUOTED_PATH, _shorten_quoted, command[:_MAX_LENGTH].strip())
    command = re.sub(_SPACED_FOLDERS, lambda hit: hit[0].replace(" ", "_"), command)
    command = re.sub(_BARE_PATH, lambda hit: hit[1] + _last_name(hit[2]), command)
    return " ".join(re.findall(SHELL_WORD, command))


def _shorten_quoted(hit: re.Match[str]) -> str:
    if re.search(r" [-/]", hit[3]):  # Several arguments in one pair of quotes.
        return hit[0]
    name = (hit[2] or "") + _last_name(hit[3])
    return f"{hit[1]}{name}{hit[1]}" if " " in name else name


def _last_name(path: str) -> str:
    if path.startswith("/dev/"):
        return path
    return "." if re.fullmatch(_HOME, path) else file_name(path.rstrip("/\\"))
