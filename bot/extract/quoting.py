"""Tells a report from source code, a test's expectation or a template that only spells one out."""

from __future__ import annotations

import re

from bot.model.failure import Failure

EXPECTATION = re.compile(
    r"(?<![\w-])(?:CHECK(?:-[\w-]{1,40}+)?:|expected-(?:error|warning|note)|dg-(?:output|error|ice|bogus)|error-pattern)"
    r"|(?://|;) ?[A-Z][A-Z0-9_-]{1,40}+: |//[~@]"
)
PATTERN = re.compile(r"\{\{[^{}]{0,40}(?:\.[*+]|\[0-9)|\[\[[@#]|\\d\+|\[0-9a?-?f?\][*+]")
CODE = re.compile(
    r"(?:[(,\[]|<<|\s=|\s\+|\b(?:return|in|e?grep|rg|echo|printf)(?: -\w++)*+|\s-e)\s*+(?:[a-zA-Z]{0,2}\"[^\"]*+|[rbf]?'[^']*+)$"
    r"|^[-+\s]*+[rbf]?\"[^\"]*+$|\b\d++ \| [^|]*[\"(]"
)
COMMENT = re.compile(r"[-+>\s]*+(?://++!?|/\*|;++)\s")
FORMAT_STRING = re.compile(r"%[sd](?![\w.])(?<!\w%[sd])|\" *+<<|\\n\"|\$\{|\{\w*+:\?\}")
PLACEHOLDER = re.compile(r"\W*+(?:<[\w -]{1,40}+>|\.{3}|…|[xX]{3,}+)\W*+$")


def is_expected_text(head: str, line: str) -> bool:
    """Whether the line is what a test or a script looks for."""
    return bool(EXPECTATION.search(head[-200:]) or PATTERN.search(line))


def is_source(head: str, failure: Failure) -> bool:
    """Whether it sits in a string or a comment. A stack shows that a program printed it all the same."""
    if any(len(stack.frames) > 1 for stack in failure.stacks):
        return False
    if CODE.search(head[-200:]) or COMMENT.match(head):
        return True
    return not failure.position and bool(FORMAT_STRING.search(failure.message) or PLACEHOLDER.match(failure.message))
