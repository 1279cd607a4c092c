"""An issue's title is read with its body."""

from bot.parse import find_failures
from tests.parse.texts import assertion, dump, substance

TITLE = "[opt] Assertion `depth > 0' failed."


def test_assertion_only_in_the_title_is_a_failure():
    (failure,) = find_failures("It happens at -O2.", TITLE)
    assert (failure.tool, failure.message) == ("assert", "depth > 0")
    assert substance(find_failures(failure.excerpt)) == substance([failure])


def test_failure_in_title_and_body_is_the_bodys():
    body = f"Look:\n\n{assertion()}"
    assert find_failures(body, TITLE) == find_failures(body)


def test_title_explains_a_bare_dump():
    (failure,) = find_failures("Look:\n\n" + dump("abort", "fold()"), TITLE)
    assert (failure.message, failure.line, failure.stacks[0].frames[-1].function) == ("depth > 0", 3, "fold()")
    assert substance(find_failures(failure.excerpt)) == substance([failure])
