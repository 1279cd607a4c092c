"""FileCheck's mismatches."""

from __future__ import annotations

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position

MISMATCH = regex(
    r"error: (?P<message>(?:[\w-]{1,80}+: )?(?:expected string not found in input|excluded string found in input"
    r"|is not on the (?:same line as|line after) the previous match|is on the same line as previous match).*)"
)
DIRECTIVE = regex(r"[A-Z][\w-]{0,80}+:.*")


def parse_mismatch(cursor: LineCursor) -> Failure | None:
    position = last_position(cursor.head, followed_by=": ")
    if not position:
        return None
    cursor.begin_at(position.start)
    message = cursor.header["message"].rstrip()
    if directive := DIRECTIVE.search(next(cursor.ahead(1, through=True), "")[:400]):
        cursor.keep()
        message = f"{message}\n{directive[0]}"
    return Failure("test", "expectation", message, position=position.frame())


FORMATS = (Format((" found in input", "previous match"), MISMATCH, parse_mismatch),)
