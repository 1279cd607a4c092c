"""Tells a report from source code, a test's expectation or a template that only spells one out."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.clean.unwrap import DEBUGGER_STRING
from bot.parse.patterns import regex

EXPECTATION = regex(
    r"(?<![\w-])(?:CHECK(?:-[\w-]{1,40}+)?:|expected-(?:error|warning|note)|dg-(?:output|error|ice|bogus)|error-pattern)"
    r"|(?://|;) ?[A-Z][A-Z0-9_-]{1,40}+: |//[~@]|[#!] (?!ERROR|FATAL|WARN|INFO|STD)[A-Z][A-Z0-9_-]{1,40}+: $"
)
PATTERN = regex(r"\{\{[^{}]{0,40}(?:\.[*+]|\[0-9)|\[\[[@#]|\\d\+|\[0-9a?-?f?\][*+]")
CODE = regex(
    r"(?:[(,\[]|<<|\s:?=|\s\+|\b(?:return|in|e?grep|rg|echo|printf)(?: -\w++)*+|\s-e)"
    r"\s*+(?:[a-zA-Z]{0,2}\"[^\"]*+|[rbf]?'[^']*+)$"
    r"|(?:^[-+\s]?|\s\s|\s\s- )[rbf]?\"[^\"]*+$|\b\d++ \| [^|]*[\"(]|\*\"$|\| ++\^++ "
)
COMMENT = regex(r"(?<!\S)[-+]?//++!?\s|^[-+>\s]*+(?:/\*|;++)\s")
# Release notes and guides name a message without having met it.
PAST = regex(
    r"\b(?:[Ff]ix(?:e[sd])?|[Aa]voids?|[Pp]revents?|no longer|instead of|[Ii]f you (?:see|get)|such as|e\.g\.)\s"
    r"(?:[\w'-]++,? ){0,8}[`\"“']*+$"
)
CHANGE = regex(r" \(#\d++\)\.?$")  # An entry of a changelog ends in its pull request.
GLOSSARY = regex(r"\| `$")  # A table's cell.
FORMAT_STRING = regex(r"%[sd](?![\w.])(?<!\w%[sd])|\" *+<<|\\n\"|\$\{|\{\w*+:\?\}")
PLACEHOLDER = regex(r"[\s`\"]*+(?:<[\w -]{1,40}+>|\.{3}|…|[xX]{3,}+)\W*+$")


def is_expected_text(head: str, line: str) -> bool:
    """Whether the line is what a test looks for, or a string that a debugger shows."""
    return bool(EXPECTATION.search(head[-200:]) or DEBUGGER_STRING.search(head) or PATTERN.search(line))


def without_rest_of_sentence(header: re.Match[str]) -> re.Match[str]:
    """A message quoted in a sentence ends at its closing quote."""
    line, start = header.string, header.start()
    quote = line[start - 1 : start]
    end = line.rfind(quote) if quote in ("`", '"') else -1
    is_closed = end > start and line.count(quote, start) % 2 == (quote == '"' or "' failed" not in line)
    return (is_closed and header.re.search(line[:end].rstrip("`"))) or header


def is_source(head: str, line: str, failure: Failure) -> bool:
    """Whether it sits in a string, a comment or a change's description. A stack shows that a program printed it."""
    if any(len(stack.frames) > 1 for stack in failure.stacks):
        return False
    if any(pattern.search(head[-200:]) for pattern in (CODE, COMMENT, PAST, GLOSSARY)) or CHANGE.search(line[-12:]):
        return True
    return not failure.position and bool(FORMAT_STRING.search(failure.message) or PLACEHOLDER.match(failure.message))
