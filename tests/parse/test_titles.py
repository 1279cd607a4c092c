"""An issue's title is read with its body."""

import pytest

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


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ('[Fold] Assertion `rank > 0 && "no rank"\'', 'rank > 0 && "no rank"'),
        ('Assertion "lanes must match" failed in the vectorizer', "lanes must match"),
        ('Fold triggers assertion `isa<Tile>(op) && "not a ti', 'isa<Tile>(op) && "not a ti'),
        ("Assertion failed: (rank > 0)", "(rank > 0)"),
        ("[opt] LLVM ERROR: out of registers", "out of registers"),
        ('opt crashes with "use of a deleted block!"', "use of a deleted block!"),
    ],
)
def test_title_may_quote_the_message_loosely(title, message):
    (failure,) = find_failures("See the attachment.", title)
    assert failure.message == message
    assert substance(find_failures(failure.excerpt)) == substance([failure])


@pytest.mark.parametrize(
    "title",
    [
        "Crash in the parser",
        "Segfault at -O2",
        "Add assertion `rank > 0`",
        "Fix assertion `rank > 0' failed",
        "Assertions are slow",
    ],
)
def test_title_with_nothing_to_compare_is_no_failure(title):
    assert find_failures("See the attachment.", title) == ()


def test_title_says_that_a_bare_stack_is_a_crashs():
    body = "Seen today:\n#0 0x55e1a000 in fold(Op*) /src/fold.cpp:5\n#1 0x55e1c000 in main /src/main.cpp:3\n"
    assert find_failures(body, "Slow folding") == ()
    (failure,) = find_failures(body, "Segfault while folding")
    assert (failure.kind, failure.line, len(failure.stacks[0].frames)) == ("segv", 2, 2)
    assert substance(find_failures(failure.excerpt)) == substance([failure])
