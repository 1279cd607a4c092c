"""GoogleTest's failed expectations."""

from __future__ import annotations

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position

HEADER = regex(r": (?:Failure\s*+$|error: (?P<first>(?:Expected equality of|Value of: |Expected: ).*))")
VERDICT = regex(r"\[ ++FAILED ++\] (?P<test>[\w/]++\.[\w/]++)")
END = regex(r"Stack trace:|Google Test trace:|\[[ =-]")


def parse_expectation(cursor: LineCursor) -> Failure | None:
    position = last_position(cursor.head)
    if position:
        cursor.begin_at(position.start)
    elif cursor.head.endswith("unknown file"):
        cursor.begin_at(len(cursor.head) - len("unknown file"))
    else:
        return None
    lines = [cursor.header["first"] or "", *cursor.paragraph(12, until=END)]
    test = None
    for line in cursor.ahead(4, through=True):
        if verdict := VERDICT.search(line):
            cursor.keep()
            test = verdict["test"]
        if cursor.at_boundary:
            break
    message = "\n".join(lines).strip()
    return Failure("test", "expectation", message, position=position.frame() if position else None, test=test)


def parse_verdict(cursor: LineCursor) -> Failure:
    """A test whose output was not pasted."""
    return Failure("test", "failed-test", test=cursor.header["test"])


FORMATS = (
    Format((": Failure", "error: Expected", "error: Value of"), HEADER, parse_expectation),
    Format(("FAILED  ]", "FAILED ]"), VERDICT, parse_verdict),
)
