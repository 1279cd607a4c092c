"""The failed expectations of Catch2, doctest and Boost.Test."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.passage import Format, LineCursor
from bot.parse.positions import last_position

CATCH = re.compile(r": FAILED:\s*+$")
RULE = re.compile(r"\s*+(?:-{20}|={20})")
DOCTEST = re.compile(r": (?:FATAL )?ERROR: (?P<message>(?:CHECK|REQUIRE)\w*+\( .*|test case (?:CRASHED|THREW).*)")
DOCTEST_NAME = re.compile(r"TEST CASE: ++(.+)")
BOOST = re.compile(r': (?:fatal )?error:? in "(?P<test>[^"]++)": (?P<message>.+)')


def _failure(passage: LineCursor, message: str, test: str | None) -> Failure:
    position = last_position(passage.line[:1000].partition(": ")[0])
    return Failure("test", "expectation", message, position=position.frame() if position else None, test=test)


def _begin_at_position(passage: LineCursor) -> bool:
    position = last_position(passage.head)
    if position:
        passage.begin_at(position.start)
    return position is not None


def parse_catch(passage: LineCursor) -> Failure | None:
    if not _begin_at_position(passage):
        return None
    return _failure(passage, "\n".join(passage.paragraph(12, until=RULE)), _catch_test(passage))


def _catch_test(passage: LineCursor) -> str | None:
    """The name is the first line between the two rules above the case's first failure."""
    rules, below = 0, None
    for line in passage.behind(60, through=True, taken=True):
        is_rule = line.lstrip().startswith("-" * 20)
        if is_rule or rules:
            passage.share(skipped=False)
        if is_rule and (rules := rules + 1) == 2:
            return below
        below = line.strip()
    return None


def parse_doctest(passage: LineCursor) -> Failure | None:
    if not _begin_at_position(passage):
        return None
    name = next(filter(None, map(DOCTEST_NAME.search, passage.behind(40, through=True, taken=True))), None)
    if name:
        passage.share(skipped=False)
    message = "\n".join([passage.header["message"], *passage.paragraph(2)])
    return _failure(passage, message, name[1] if name else None)


def parse_boost(passage: LineCursor) -> Failure:
    _begin_at_position(passage)
    return _failure(passage, passage.header["message"], passage.header["test"])


FORMATS = (
    Format((": FAILED:", "mFAILED:"), CATCH, parse_catch),
    Format(("is NOT correct!", "THREW exc", "test case CRASHED"), DOCTEST, parse_doctest),
    Format(('error: in "', 'error in "'), BOOST, parse_boost),
)
