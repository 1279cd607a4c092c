"""Source positions inside messages, found from their line number backwards so that no search backtracks."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bot.model.failure import Frame
from bot.parse.patterns import regex

LINE_NUMBER = regex(
    r"\.[A-Za-z][\w+]{0,7}+(?P<tail>(?::|\(|\"?[,:]? (?:on |at )?[Ll]ine:? )(?P<line>\d{1,9}+)(?:(?<=\d)\))?(?::\d++)?)"
)
BARE_LINE_NUMBER = regex(r"[\w>](?P<tail>:(?P<line>\d{1,9}+)(?::\d++)?)")
PATH_REVERSED = regex(r"[\w./\\+~@%-]*+(?::[A-Za-z](?![\w]))?")
DRIVE = regex(r"(?<!\w)[A-Za-z]:\\")
NAME = regex(r"[^\W\dT]|>$|^$")  # A time of day and an address with its port have none.
LONGEST_PATH = 1_000


@dataclass(frozen=True, slots=True)
class Position:
    file: str
    line: int
    start: int
    end: int

    def frame(self, function: str | None = None) -> Frame:
        return Frame(function or None, self.file, self.line)


def position_at(text: str, number: re.Match[str]) -> Position:
    end = number.start("tail")
    before = text[max(end - LONGEST_PATH, 0) : end]
    reversed_path = PATH_REVERSED.match(before[::-1])
    path = reversed_path[0][::-1].lstrip("+-") if reversed_path else ""
    if "\\" in path and not DRIVE.match(path) and (drives := list(DRIVE.finditer(before))):
        with_spaces = before[drives[-1].start() :]
        path = path if ":" in with_spaces[2:] else with_spaces
    return Position(path, int(number["line"]), end - len(path), number.end())


def first_position(text: str) -> Position | None:
    number = LINE_NUMBER.search(text)
    return position_at(text, number) if number else None


def last_position(text: str, followed_by: str = "") -> Position | None:
    """The last position before `followed_by`. A file such as `vector` needs no extension if something must follow."""
    pattern = BARE_LINE_NUMBER if followed_by else LINE_NUMBER
    numbers = [number for number in pattern.finditer(text) if text.startswith(followed_by, number.end())]
    found = position_at(text, numbers[-1]) if numbers else None
    return found if found and NAME.search(found.file) else None


def located(text: str) -> Frame | None:
    """A text that is one position and nothing else, such as `a b/c.rs:12:5`."""
    file, number = text.strip(), None
    for _ in range(2):
        rest, colon, digits = file.rpartition(":")
        if colon and digits.isdecimal() and len(digits) < 10:
            file, number = rest, int(digits)
    if number is None:
        return None
    return Frame(file=None if file.startswith("??") else file or None, line=number or None)
