"""Joins the lines that a terminal cut at its width."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bot.parse.clean.flattened import LINE_START
from bot.parse.patterns import regex

FRESH_LINE = regex(r"\s\s|\t|\s?#\s?\d|\d{1,3}[.:]?\s\s|==\d++==|```|[A-Z]{4,}+[: ]|Stack dump|Please |Aborted")
DIGITS = regex(r"\d[0-9a-fx]*+")
RULE_ENDS = ("==", "__", "--", "**", "..", "%]", " |")  # Test runners and tables fill the width on purpose.
WHOLE_ENDING = regex(r"(?:\)|0x\w++|\w\.\w++:\d++(?::\d++)?[:)]?|\d, in \S++|failed\.|[a-z]!|\w:)\s*+$")
OWN_LINE = regex(r"[A-Z][a-z]++ |[\w.+-]++: |[$%#>] |\S++ ++\|")
USUAL_WIDTHS = (80, 120)
NARROWEST, WIDEST = 60, 320
REACH = 400  # Lines.
SAMPLE = 6  # The lines from which a width is guessed.


def wrapped_lines(lines: Sequence[str], anchors: Iterable[int]) -> dict[int, str]:
    """The lines near anchors that a terminal cut at its width, each with the text that joins it to the next."""
    cuts: dict[int, str] = {}
    seen = 0
    for anchor in anchors:
        if anchor < seen:
            continue
        width = _width_near(lines, anchor)
        if not NARROWEST <= width <= WIDEST:
            continue
        start = end = anchor
        while start > seen and _fits(lines[start - 1], width) and anchor - start < REACH:
            start -= 1
        while end < len(lines) and _fits(lines[end], width) and end - anchor < REACH:
            end += 1
        found = _cuts(lines, range(start, end - 1), width)
        cuts |= found
        # The line that did not fit may show the next anchor the true width.
        seen = end if found else max(end - SAMPLE, anchor)
    return cuts


def _fits(line: str, width: int) -> bool:
    return len(line) <= width and not line.startswith("```")


def _width_near(lines: Sequence[str], anchor: int) -> int:
    width = 0
    for line in lines[anchor : anchor + SAMPLE]:
        if not line or line.startswith("```"):
            break
        width = max(width, len(line))
    above = len(lines[anchor - 1]) if anchor else 0
    return above if above > width and anchor > 1 and len(lines[anchor - 2]) == above else width


def _cuts(lines: Sequence[str], span: range, width: int) -> dict[int, str]:
    full = [index for index in span if len(lines[index]) == width]
    cut = [index for index in full if _continues(lines[index], lines[index + 1])]
    if len(cut) * 3 < len(full) * 2 or not _shows_wrapping(lines, cut, width):
        return {}
    trimmed = (index for index in span if len(lines[index]) == width - 1 and _continues(*lines[index : index + 2]))
    return dict.fromkeys((index for index in trimmed if not _is_whole(lines[index])), " ") | dict.fromkeys(cut, "")


def _shows_wrapping(lines: Sequence[str], cut: Sequence[int], width: int) -> bool:
    """Lines of one length are chance or a recursion, unless they break off and go on in different ways."""
    broken = [index for index in cut if not _is_whole(lines[index]) or lines[index + 1][0] in ":) 0123456789"]
    if width in USUAL_WIDTHS and any(not OWN_LINE.match(lines[index + 1]) for index in broken):
        return True
    sequels = {DIGITS.sub("", lines[index + 1]) for index in broken}
    return len(sequels) > 1 and len(cut) * 8 >= min(cut[-1] - cut[0], 80)


def _is_whole(line: str) -> bool:
    return bool(WHOLE_ENDING.search(line[-60:]))


def _continues(line: str, following: str) -> bool:
    if line.rstrip().endswith(RULE_ENDS):
        return False
    same_prefix = DIGITS.sub("0", line[:8])[:3] == DIGITS.sub("0", following[:8])[:3] or line[:2] == following[:2]
    return bool(following.strip()) and not (same_prefix or FRESH_LINE.match(following) or LINE_START.match(following))
