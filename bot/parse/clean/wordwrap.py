"""Joins the lines that a mail program or an old tracker broke between two words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from bot.parse.clean.flattened import LINE_START
from bot.parse.limits import ParseBudget
from bot.parse.patterns import regex

NARROWEST, WIDEST = 56, 100
REACH = 150  # Lines.
EFFORT_PER_LINE = 20

QUOTE = regex(r"(?:> ?)*+")
# No tool ends a line, or starts one, in these ways. One of them shows that the text round it was wrapped.
TORN_END = regex(
    r"(?:(?<!\S)(?:at|in|of(?: type)?|File|the|Check failed:|\d{1,3}:|0x[0-9a-f]++(?: -)?)"
    r'|", line(?: \d++,?)?|::\S++ \+)$'
)
TORN_START = regex(
    r'(?:[<>=!]=|&&|\|\||vs\.|line \d++,? in) |\d++,? in \S++$|\+ ?(?:0x[0-9a-f]++|\d++)$|"[^\s"]++", line \d'
    r"|\{?0x[0-9a-f]++\??[,})]"
)
OWN_LINE = regex(
    r"\s|$|[#$%@*=\[]|-{3}|\d{1,3}[.:]?\s|0x[0-9a-f]{5,16}+ [A-Za-z_]|[A-Z][a-z]++ [a-z]|Aborted|[A-Z]{4,}+[: ]"
    r"|[\w.+\[\]-]++:(?: |$)|\S+:\d++:\d++: 0x|goroutine |created by |exit status |thread '|stack backtrace|"
    r"(?:end of )?query stack"
)
FINISHED = regex(r"(?:[.!)]|:\d++:?|\d,? in \S++|\+0x[0-9a-f]++)$")


def word_wraps(lines: Sequence[str], anchors: Iterable[int], budget: ParseBudget) -> dict[int, int]:
    """The lines near anchors that go on in the next, each with the length of the quote marks before that one."""
    wraps: dict[int, int] = {}
    seen = 0
    for anchor in anchors:
        if anchor < seen or not _is_narrow(lines[anchor]):
            continue
        start = end = anchor
        while start > seen and anchor - start < REACH and _is_narrow(lines[start - 1]):
            start -= 1
        while end < len(lines) and end - anchor < REACH and _is_narrow(lines[end]):
            end += 1
        budget.spend((end - start) * EFFORT_PER_LINE, lines=0)
        texts = [QUOTE.sub("", line, count=1) for line in lines[start:end]]
        for index in _wrapped([text.rstrip() for text in texts]):
            wraps[start + index] = len(lines[start + index + 1]) - len(texts[index + 1])
        seen = end
    return wraps


def _is_narrow(line: str) -> bool:
    return not line.startswith("```") and (len(line) <= WIDEST or _is_one_word(line))


def _is_one_word(line: str) -> bool:
    return " " not in line.lstrip("> \t")


def _wrapped(texts: Sequence[str]) -> list[int]:
    width = max([NARROWEST, *(len(text) for text in texts if not _is_one_word(text))])
    # The next line's first word would not have fitted.
    full = [
        index
        for index, (text, following) in enumerate(pairwise(texts))
        if text and len(text) + 1 + len(following.partition(" ")[0]) > width and _may_follow(text, following)
    ]
    torn = {index for index in full if _is_torn(texts[index], texts[index + 1])}
    return [index for index in full if index in torn or _goes_on(texts[index], texts[index + 1])] if torn else []


def _may_follow(text: str, following: str) -> bool:
    """The rest of a line has neither its indentation nor its prefix."""
    return bool(following[:1].strip()) and len(following) > 1 and text[:2] != following[:2]


def _is_torn(text: str, following: str) -> bool:
    return bool(TORN_START.match(following) or (TORN_END.search(text[-30:]) and not _starts_line(following)))


def _goes_on(text: str, following: str) -> bool:
    if following.startswith("(") or text.endswith(","):
        return True
    return not (FINISHED.search(text[-80:]) or _starts_line(following))


def _starts_line(text: str) -> bool:
    return bool(OWN_LINE.match(text) or LINE_START.match(text))
