"""`Q_ASSERT` and `Q_ASSERT_X`."""

from __future__ import annotations

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.reader import crash_stack, read_stack

HEADER = regex(r'ASSERT(?: failure in (?P<where>[^"]{1,300}?))?: "(?=\S)')
ENDING = regex(r'"(?: in|,) (?:file )?(?P<file>[^",]++), line (?P<line>\d{1,9}+)')


def parse(cursor: LineCursor) -> Failure | None:
    header = cursor.header
    ending = ENDING.search(header.string, header.end())
    if not ending:
        return None
    position = Frame(header["where"], ending["file"], int(ending["line"]))
    condition = header.string[header.end() : ending.start()]
    return Failure("assert", "assertion", condition, crash_stack(read_stack(cursor)), position)


FORMATS = (Format(('ASSERT: "', "ASSERT failure in "), HEADER, parse),)
