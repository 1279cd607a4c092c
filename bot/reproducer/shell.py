"""Reads command lines as people paste them from any shell. Nothing is ever run."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bot.model.names import file_name
from bot.reproducer.words import words

_MAX_LENGTH = 4_000
_WORD = re.compile(r"""(?:[^\s"']+|"[^"]*"|'[^']*'|["'])+""")
_OPERATORS = ("|", "||", "&&", ";", "|&")
_VARIABLE = re.compile(r"[A-Za-z_]\w*=")
_WRAPPER_ARGUMENT = re.compile(r"[-\d]|(?:r|run|record)$")
_PROGRAM = re.compile(r"[\w.~/\\:$%{}+@-]*[A-Za-z][\w.+}-]*")
_PROGRAM_SUFFIX = re.compile(r"(?:-?\d[\d.]{0,8}[dt]?)?(?:\.exe|\.sh|\.py)?$")
# An absolute path, alone or as an option's value. MSVC's options start with a slash too, but hold no second one.
_ROOT = r"""(?:/[^/\s"':]{1,100}/|~[\w-]*/|\.\.[/\\]|[A-Za-z]:[\\/]|\\\\\w|\$\{?HOME\}?/)"""
_QUOTED_PATH = re.compile(rf"""(["'])(-[A-Za-z]|[\w-]+=)?({_ROOT}[^"']*)\1""")
_BARE_PATH = re.compile(rf"""((?:^|\s)(?:-[A-Za-z]{{1,9}}|/F[a-z]|/I)?|[=,@<>("']|(?<=\w\w):)({_ROOT}[^\s"',;:=)]*)""")
# An unquoted Windows folder with spaces, as LLVM's dump prints `C:\Program Files\` or `C:\Users\Ann Lee\`.
_SPACED_FOLDERS = re.compile(r"\b[A-Za-z]:\\+(?:(?:[\w()]{1,40} ){0,3}[\w.()-]{1,80}\\+){1,12}")
_HOME = re.compile(r"(?:/home|/Users|[A-Za-z]:[\\/]+Users)[\\/]+[^\\/]+[\\/]*")


@dataclass(frozen=True, slots=True)
class Invocation:
    """One program of a command line, with its arguments."""

    path: str
    arguments: tuple[str, ...]

    @property
    def program(self) -> str:
        """`clang` for `/usr/bin/clang-18`."""
        name = file_name(self.path).lower()
        return _PROGRAM_SUFFIX.sub("", name, count=1) or name


def invocations(command: str) -> list[Invocation]:
    """The programs that a line runs, without the variables and wrappers before them."""
    groups: list[list[str]] = [[]]
    for word in _WORD.findall(command[:_MAX_LENGTH]):
        if word not in _OPERATORS:
            groups[-1].append(word.removesuffix(";"))
        if word in _OPERATORS or word.endswith(";"):
            groups.append([])
    return [invocation for group in groups if (invocation := _invocation(group))]


def _invocation(group: list[str]) -> Invocation | None:
    wrapped = False
    for index, word in enumerate(group):
        if word in words("wrappers"):
            wrapped = True
        elif not (_VARIABLE.match(word) or word == "&" or (wrapped and _WRAPPER_ARGUMENT.match(word))):
            path = word.strip("\"'")
            is_program = len(path) < 300 and path[:1] != "-" and _PROGRAM.fullmatch(file_name(path)[:80])
            return Invocation(path, tuple(group[index + 1 :])) if is_program else None
    return None


def without_paths(command: str) -> str:
    """The command with each path that leads out of the working directory cut down to its last name."""
    command = _QUOTED_PATH.sub(_shorten_quoted, command[:_MAX_LENGTH].strip())
    command = _SPACED_FOLDERS.sub(lambda hit: hit[0].replace(" ", "_"), command)
    command = _BARE_PATH.sub(lambda hit: hit[1] + _last_name(hit[2]), command)
    return " ".join(_WORD.findall(command))


def _shorten_quoted(hit: re.Match[str]) -> str:
    if re.search(r" [-/]", hit[3]):  # Several arguments in one pair of quotes.
        return hit[0]
    name = (hit[2] or "") + _last_name(hit[3])
    return f"{hit[1]}{name}{hit[1]}" if " " in name else name


def _last_name(path: str) -> str:
    if path.startswith("/dev/"):
        return path
    return "." if _HOME.fullmatch(path) else file_name(path.rstrip("/\\"))
