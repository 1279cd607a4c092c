"""Valgrind's errors. Its `==pid==` is learnt like any other prefix."""

from __future__ import annotations

from bot.model.failure import Failure, Stack
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.reader import read_stack
from bot.parse.stacks.signals import signal_kind

# Kind: (anchor, how its first line starts).
ERRORS = {
    "invalid-read": ("Invalid read of size", r"Invalid read of size \d"),
    "invalid-write": ("Invalid write of size", r"Invalid write of size \d"),
    "invalid-free": ("Invalid free()", r"Invalid free\(\)"),
    "mismatched-free": ("Mismatched free()", r"Mismatched free\(\)"),
    "uninitialised-value": ("uninitialised value", r"Conditional jump or move depends|Use of uninitialised value"),
    "syscall-param": ("Syscall param ", r"Syscall param "),
    "overlap": ("Source and destination overlap", r"Source and destination overlap"),
    "invalid-jump": ("Jump to the invalid", r"Jump to the invalid address"),
    "memory-leak": (
        "are definitely lost",
        r"(?<![\d,])[\d,]++ (?:\([^()]{1,80}+\) )?bytes in [\d,]++ blocks are definitely",
    ),
    "data-race": ("Possible data race during", r"Possible data race during"),
    "signal": (
        "Process terminating with",
        r"Process terminating with default action of signal \d++ \(SIG(?!INT|TERM|PIPE)",
    ),
}
HEADER = regex("|".join(f"({start})" for _, start in ERRORS.values()))
HEADING = regex(
    r"(?P<freed>free'd$)|(?P<allocated>alloc'd(?: at)?$|was created by a)|(?P<other>This conflicts with a previous)"
)
LOSS_RECORD = regex(r" in loss record .*")


def parse(cursor: LineCursor) -> Failure | None:
    kind = list(ERRORS)[(cursor.header.lastindex or 1) - 1]
    frames = read_stack(cursor, 4, until=HEADING)
    if not frames and "==" not in cursor.head:
        return None
    if not frames:
        cursor.begin_at(cursor.head.index("=="))
    stacks = [Stack("crash", frames)] if frames else []
    while len(stacks) < 4 and (heading := next(filter(None, map(HEADING.search, cursor.ahead(2))), None)):
        cursor.keep()
        if not (frames := read_stack(cursor, 2, until=HEADING)):
            break
        stacks.append(Stack(heading.lastgroup or "", frames))
    message = LOSS_RECORD.sub("", cursor.header.string[cursor.header.start() :])
    return Failure("valgrind", signal_kind(message) if kind == "signal" else kind, message, tuple(stacks))


FORMATS = (Format(tuple(anchor for anchor, _ in ERRORS.values()), HEADER, parse),)
