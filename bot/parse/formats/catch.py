"""The failed expectations of Catch2, doctest and Boost.Test."""

from __future__ import annotations

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position

CATCH = regex(r": FAILED:\s*+$")
RULE = regex(r"\s*+(?:-{20}|={20})")
DOCTEST = regex(r": (?:FATAL )?ERROR: (?P<message>(?:CHECK|REQUIRE)\w*+\( .*|test case (?:CRASHED|THREW).*)")
DOCTEST_NAME = regex(r"TEST CASE: ++(.+)")
BOOST = regex(r': (?:fatal )?error:? in "(?P<test>[^"]++)": (?P<message>.+)')


def _failure(cursor: LineCursor, message: str, test: str | None) -> Failure:
    position = last_position(cursor.line[:1000].partition(": ")[0])
    return Failure("test", "expectation", message, position=position.frame() if position else None, test=test)


def _begin_at_position(cursor: LineCursor) -> bool:
    position = last_position(cursor.head)
    if position:
        cursor.begin_at(position.start)
    return position is not None


def parse_catch(cursor: LineCursor) -> Failure | None:
    if not _begin_at_position(cursor):
        return None
    return _failure(cursor, "\n".join(cursor.paragraph(12, until=RULE)), _catch_test(cursor))


def _catch_test(cursor: LineCursor) -> str | None:
    """The name is the first line between the two rules above the case's first failure."""
    rules, below = 0, None
    for line in cursor.behind(60, through=True, taken=True):
        is_rule = line.lstrip().startswith("-" * 20)
        if is_rule or rules:
            cursor.share(skipped=False)
        if is_rule and (rules := rules + 1) == 2:
            return below
        below = line.strip()
    return None


def parse_doctest(cursor: LineCursor) -> Failure | None:
    if not _begin_at_position(cursor):
        return None
    name = next(filter(None, map(DOCTEST_NAME.search, cursor.behind(40, through=True, taken=True))), None)
    if name:
        cursor.share(skipped=False)
    message = "\n".join([cursor.header["message"], *cursor.paragraph(2)])
    return _failure(cursor, message, name[1] if name else None)


def parse_boost(cursor: LineCursor) -> Failure:
    _begin_at_position(cursor)
    return _failure(cursor, cursor.header["message"], cursor.header["test"])


FORMATS = (
    Format((": FAILED:", "mFAILED:"), CATCH, parse_catch),
    Format(("is NOT correct!", "THREW exc", "test case CRASHED"), DOCTEST, parse_doctest),
    Format(('error: in "', 'error in "'), BOOST, parse_boost),
)
