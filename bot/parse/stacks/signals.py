"""One short kind for each fatal signal, whichever tool names it and however."""

from __future__ import annotations

import re

from bot.parse.patterns import regex

UNKNOWN = "crash"
NAMES = {
    "segv": r"SEGV|seg(?:mentation)?[ -]?(?:fault|violation)|invalid memory|EXC_BAD_ACCESS|access.violation|C0000005",
    "abrt": r"ABRT|\baborted|\babort\b|EXC_CRASH",
    "bus": r"SIGBUS|bus error",
    "ill": r"SIGILL|illegal.instruction|EXC_BAD_INSTRUCTION|C000001D",
    "fpe": r"SIGFPE|floating.point exception|EXC_ARITHMETIC|divide.by.zero",
    "trap": r"SIGTRAP|EXC_BREAKPOINT|80000003",
    "stack-overflow": r"stack.overflow|C00000FD",
}
SIGNAL = regex("|".join(f"({names})" for names in NAMES.values()), re.IGNORECASE)
BY_NUMBER = {4: "ill", 5: "trap", 6: "abrt", 7: "bus", 8: "fpe", 11: "segv"}  # As on Linux.
NUMBER = regex(r"signal:? [(#]?(\d{1,2})\b", re.IGNORECASE)
KINDS = frozenset({*NAMES, UNKNOWN, "deadly-signal", "access-violation"})

# The words in which a handler or a person says that one arrived. An abort, unlike a fault, follows another message.
FAULT = (
    r"\bSIG(?:SEGV|BUS|ILL|FPE)\b|\bSEGV_[A-Z]++|\bEXC_BAD_\w++|\bEXCEPTION_(?:ACCESS_VIOLATION|STACK_OVERFLOW|ILLEGAL_\w++)"
    r"|(?i:\bseg(?:mentation)?[ -]?(?:fault|violation)|access[ _]violation|invalid memory (?:reference|access)"
    r"|bus error|illegal instruction"
    r"|floating.point exception|\bsignal:? [(#]?(?:11|4|7|8)\b(?!\.\d))"
)
FATAL_SIGNAL = regex(
    rf"{FAULT}|\bSIG(?:ABRT|TRAP|SYS)\b|\bEXC_(?:CRASH|BREAKPOINT)|"
    r"(?i:\bsignal:? [(#]?(?:6\b\)?(?:\W{1,3}Abort\w*+)?|abort\w*+))"
)


def signal_kind(text: str, default: str = UNKNOWN) -> str:
    if (found := SIGNAL.search(text)) and found.lastindex:
        return list(NAMES)[found.lastindex - 1]
    number = NUMBER.search(text)
    return BY_NUMBER.get(int(number[1]), default) if number else default
