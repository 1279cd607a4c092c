"""UndefinedBehaviorSanitizer: one line, and a stack if one was asked for."""

from __future__ import annotations

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position
from bot.parse.stacks.reader import crash_stack, read_stack

HEADER = regex(r": runtime error: (?P<message>\S.*)")
SUMMARY = regex(r"SUMMARY: UndefinedBehaviorSanitizer: ")
NO_SOURCE = regex(r"(?:<unknown>|\(\S{1,300}\+0x[0-9a-f]++\))$")


def parse(cursor: LineCursor) -> Failure | None:
    before = cursor.header.string[: cursor.header.start() + 1]
    position, elsewhere = (
        last_position(before, followed_by=":"),
        NO_SOURCE.search(before[:-1], max(len(before) - 400, 0)),
    )
    if position and position.end == len(before) - 1 and not position.file.endswith(".go") and "panic" not in before:
        cursor.begin_at(position.start)
    elif elsewhere:
        position = None
        cursor.begin_at(elsewhere.start())
    else:
        return None
    frames = read_stack(cursor, until=SUMMARY)
    if SUMMARY.search(next(cursor.ahead(1), "")):
        cursor.keep()
    message = cursor.header["message"]
    return Failure("ubsan", "undefined-behavior", message, crash_stack(frames), position.frame() if position else None)


FORMATS = (Format(("runtime error: ",), HEADER, parse),)
