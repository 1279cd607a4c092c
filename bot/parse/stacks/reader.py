"""Reads a stack's frames at a cursor, across wrapped lines, elisions and other output."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from bot.model.failure import Frame, Stack
from bot.parse import limits
from bot.parse.clean.line_cursor import FENCE, LineCursor
from bot.parse.stacks.frames import FrameLine, parse_frame

PATIENCE = 6
CONTINUATION_LINES = 12
WRAPPED_STYLES = ("gdb", "sanitizer", "llvm", "valgrind")
PAGER = re.compile(r"-+Type <")


def read_stack(
    cursor: LineCursor, patience: int = PATIENCE, *, first: str | None = None, until: re.Pattern[str] | None = None
) -> tuple[Frame, ...]:
    """The next stack, if it starts within `patience` lines or with `first`. It ends where numbering starts again."""
    lines = [_completed(cursor, first, opening)] if first and (opening := parse_frame(first)) else []
    while following := _next_frame(cursor, lines, patience, until):
        cursor.budget.spend(0)
        lines.append(following)
    return capped(cursor, _with_inlining(lines))


def _next_frame(
    cursor: LineCursor, lines: Sequence[FrameLine], patience: int, until: re.Pattern[str] | None
) -> FrameLine | None:
    last = lines[-1] if lines else None
    # With no numbers, nothing shows that a frame after a gap belongs to the same stack.
    patience = patience if not last else 2 if last.number is None else 4 * PATIENCE if last.style == "gdb" else PATIENCE
    for line in cursor.ahead(patience):
        found = parse_frame(line)
        if not found:
            if until and until.search(line):
                return None
            continue
        if last and not _follows(last, found):
            return None
        cursor.keep()
        return _completed(cursor, line, found)
    return None


def _follows(last: FrameLine, found: FrameLine) -> bool:
    if last.number is None or found.number is None:
        return last.style == found.style
    return found.number > last.number or (found.number == last.number > 0 and found.frame != last.frame)


def _completed(cursor: LineCursor, text: str, found: FrameLine) -> FrameLine:
    """gdb and mail programs carry a long frame over to the next lines. It is whole once it has its file or module."""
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
