"""pytest's section for a failed test, and its line in the summary."""

from __future__ import annotations

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.formats.python import CHAIN
from bot.parse.patterns import regex
from bot.parse.stacks.reader import capped, crash_stack

SECTION = regex(r"(?<!_)_{2,}+ (?:ERROR at \w++ of )?(?P<test>(?:\w++\.)?[Tt]est.{0,300}?) __++\s*+$")
SECTION_END = regex(r"={3,}+ |-{3,}+ Captured|```")
ERROR = regex(r"E\s++(\S.*)")
DEFINITION = regex(r"\s*+(?:async )?def (\w++)\(")
PLACE = regex(r"(?P<file>\S{1,400}\.py):(?P<line>\d{1,9}+):(?: in (?P<function>\S++)| \w++)?$")
EXPECTATION = ("assert ", "AssertionError", "Failed: ")
SUMMARY = regex(
    r"FAILED (?:[\[(] *+[\d.]++ ?m?s[\])] )?(?P<test>[\w/\\.-]++::[\w:]++(?:\[.{0,300}?\](?= |$))?)"
    r"(?: - (?P<message>.*))?"
)


def parse_section(cursor: LineCursor) -> Failure | None:
    message, function = "", None
    frames: list[Frame] = []
    for line in cursor.ahead(200, through=True):
        if SECTION_END.match(line) or SECTION.search(line) or CHAIN.search(line):
            break
        if found := DEFINITION.match(line):
            function = function or found[1]
        elif found := PLACE.match(line):
            frames.append(Frame(found["function"] or function, found["file"], int(found["line"])))
            function = None
        elif not message and (found := ERROR.match(line)):
            message = found[1]
        else:
            continue
        cursor.share(skipped=False)
    if not message:
        return None
    stacks, test = crash_stack(capped(cursor, frames[::-1])), cursor.header["test"]
    if message.startswith(EXPECTATION):
        return Failure("test", "expectation", message, stacks, test=test)
    return Failure("python", "exception", message, stacks, test=test)


def parse_summary(cursor: LineCursor) -> Failure:
    return Failure("test", "failed-test", cursor.header["message"] or "", test=cursor.header["test"])


FORMATS = (
    Format(("__ test", "___ "), SECTION, parse_section),
    Format(("FAILED ",), SUMMARY, parse_summary),
)
