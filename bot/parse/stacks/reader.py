"""Reads a stack's frames at a cursor, across wrapped lines, elisions and other output."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from bot.model.failure import Frame, Stack
from bot.parse import limits
from bot.parse.clean.line_cursor import FENCE, LineCursor, Rank
from bot.parse.patterns import regex
from bot.parse.stacks.frames import FrameLine, parse_any_frame, parse_frame
from bot.parse.stacks.positions import located
from bot.parse.stacks.signals import SIGNAL

PATIENCE = 6
CONTINUATION_LINES = 12
WRAPPED_STYLES = ("gdb", "sanitizer", "llvm", "valgrind")
# How many other lines may stand between two frames: local variables, registers, guessed frames, source with a caret.
GAPS = {"gdb": 300, "windows": 16, "kernel": 16, "loose": 3, "dotnet": 3}
PLACE_BELOW = regex(r"\s++(?:at )?(\S++:\d++)(?: \(discriminator \d++\))?$")
PAGER = regex(r"-+Type <")


def read_stack(
    cursor: LineCursor, patience: int = PATIENCE, *, first: str | None = None, until: re.Pattern[str] | None = None
) -> tuple[Frame, ...]:
    """The next stack, if it starts within `patience` lines or with `first`. It ends where numbering starts again."""
    lines = [_completed(cursor, first, opening)] if first and (opening := parse_frame(first)) else []
    while following := _next_frame(cursor, lines, patience, until):
        cursor.budget.spend(0)
        if lines and not _follows(lines, following):
            lines.clear()
        lines.append(following)
    if _is_lone(lines) and lines[0].style == "loose" and not lines[0].address:
        return ()
    return capped(cursor, _with_inlining(lines[::-1] if _counts_down(lines) else lines))


def _next_frame(
    cursor: LineCursor, lines: Sequence[FrameLine], patience: int, until: re.Pattern[str] | None
) -> FrameLine | None:
    last = lines[-1] if lines and not _is_lone(lines) else None
    if last:
        # With no numbers, nothing shows that a frame after a gap belongs to the same stack.
        patience = GAPS.get(last.style, 2 if last.number is None else PATIENCE)
    for missed, line in enumerate(cursor.ahead(patience)):
        found = parse_frame(line) if last and last.style == "gdb" else parse_any_frame(line)
        if not found or found.style == "loose":
            cursor.budget.spend(len(line))  # It was tried in every style.
        if not found or (found.style == "loose" and not _is_believable(found, lines, cursor.rank)):
            if (until and until.search(line)) or (last and last.number is None and SIGNAL.search(line[:200])):
                return None
            continue
        if last and not _follows(lines, found, is_far=missed > 4 * PATIENCE):
            return None
        cursor.keep()
        return _completed(cursor, line, found)
    return None


def _is_lone(lines: Sequence[FrameLine]) -> bool:
    """Reports show the faulting frame on its own first, and the stack further down."""
    return len(lines) == 1 and lines[0].number is None and lines[0].style in ("loose", "windows", "kernel")


def _is_believable(loose: FrameLine, lines: Sequence[FrameLine], rank: Rank) -> bool:
    """Below an assertion, a name beside a position is more often the next message than a frame."""
    if lines:
        return lines[-1].style == "loose" or _follows(lines, loose)
    return rank is not Rank.TOOL or loose.number is not None or bool(loose.address or loose.frame.module)


def _follows(lines: Sequence[FrameLine], found: FrameLine, *, is_far: bool = False) -> bool:
    last = lines[-1]
    if last.number is None or found.number is None:
        is_echo = (
            len(lines) == 1 and last.style in ("windows", "kernel") and last.frame.function == found.frame.function
        )
        return (last.style == found.style and not is_echo) or {last.style, found.style} == {"loose", "execinfo"}
    if _counts_down([lines[0], found]) and last.style == "loose" and (len(lines) == 1 or _counts_down(lines)):
        return found.number == last.number - 1
    if is_far:
        return found.number == last.number + 1
    return found.number > last.number or (found.number == last.number > 0 and found.frame != last.frame)


def _counts_down(lines: Sequence[FrameLine]) -> bool:
    """Some handlers print the most recent call last."""
    numbers = [line.number for line in (*lines[:1], *lines[-1:]) if line.number is not None]
    return len(numbers) == 2 and numbers[0] > numbers[1]


def _completed(cursor: LineCursor, text: str, found: FrameLine) -> FrameLine:
    """gdb and mail programs carry a long frame over to the next lines. It is whole once it has its file or module."""
    if found.style == "loose" and not found.frame.file and (below := PLACE_BELOW.match(next(cursor.ahead(1), ""))):
        cursor.keep()
        return replace(found, frame=replace(located(below[1]) or Frame(), function=found.frame.function))
    if found.style not in WRAPPED_STYLES or _is_located(found):
        return found
    following = (line for line in cursor.ahead(CONTINUATION_LINES) if not PAGER.match(line))
    for count, line in enumerate(following, 1):
        if FENCE.match(line) or parse_frame(line) or len(text) > limits.LINE_LENGTH:
            break
        if count > 2 and text.count("(") == text.count(")") and not text.endswith(("at", "from", "const")):
            break
        text = f"{text} {line.strip()}"
        cursor.budget.spend(len(text))
        if (whole := parse_frame(text)) and _is_located(whole):
            cursor.keep_all()
            return whole
    return found


def _is_located(line: FrameLine) -> bool:
    return bool(line.frame.line or line.frame.module or (line.frame.file and line.frame.function))


def _with_inlining(lines: Sequence[FrameLine]) -> list[Frame]:
    frames = [line.frame for line in lines]
    for index, (line, caller) in enumerate(pairwise(lines)):
        same_address = line.address and line.address == caller.address and line.frame != caller.frame
        # gdb prints an address for the innermost of the frames that share one.
        if same_address or (line.style == caller.style == "gdb" and not caller.address and caller.frame.line):
            frames[index] = replace(line.frame, inlined=True)
    return frames


def capped(cursor: LineCursor, frames: Sequence[Frame]) -> tuple[Frame, ...]:
    if len(frames) > limits.FRAMES:
        cursor.budget.omit(limits.DEEP_STACK)
    return tuple(frames[: limits.FRAMES])


def crash_stack(frames: Iterable[Frame]) -> tuple[Stack, ...]:
    """A failure's `stacks`, when it has this one or none."""
    frames = tuple(frames)
    return (Stack("crash", frames),) if frames else ()
