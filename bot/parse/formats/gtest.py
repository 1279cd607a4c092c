"""GoogleTest's failed expectations."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.passage import Format, LineCursor
from bot.parse.positions import last_position

HEADER = re.compile(r": (?:Failure\s*+$|error: (?P<first>(?:Expected equality of|Value of: |Expected: ).*))")
VERDICT = re.compile(r"\[ ++FAILED ++\] (?P<test>[\w/]++\.[\w/]++)")
END = re.compile(r"Stack trace:|Google Test trace:|\[[ =-]")


def parse_expectation(passage: LineCursor) -> Failure | None:
    position = last_position(passage.head)
    if position:
        passage.begin_at(position.start)
    elif passage.head.endswith("unknown file"):
        passage.begin_at(len(passage.head) - len("unknown file"))
    else:
        return None
    lines = [passage.header["first"] or "", *passage.paragraph(12, until=END)]
    test = None
    for line in passage.ahead(4, through=True):
        if verdict := VERDICT.search(line):
            passage.keep()
            test = verdict["test"]
        if passage.at_boundary:
            break
    message = "\n".join(lines).strip()
    return Failure("test", "expectation", message, position=position.frame() if position else None, test=test)


def parse_verdict(passage: LineCursor) -> Failure:
    """A test whose output was not pasted."""
    return Failure("test", "failed-test", test=passage.header["test"])


FORMATS = (
    Format((": Failure", "error: Expected", "error: Value of"), HEADER, parse_expectation),
    Format(("FAILED  ]", "FAILED ]"), VERDICT, parse_verdict),
)
