"""One short kind for each fatal signal, whichever tool names it and however."""

from __future__ import annotations

import re

UNKNOWN = "crash"
NAMES = {
    "segv": r"SEGV|segmentation (?:fault|violation)|EXC_BAD_ACCESS|access.violation|0xC0000005",
    "abrt": r"ABRT|\baborted|\babort\b|EXC_CRASH",
    "bus": r"SIGBUS|bus error",
    "ill": r"SIGILL|illegal.instruction|EXC_BAD_INSTRUCTION|0xC000001D",
    "fpe": r"SIGFPE|floating.point exception|EXC_ARITHMETIC|divide.by.zero",
    "trap": r"SIGTRAP|EXC_BREAKPOINT|0x80000003",
    "stack-overflow": r"stack.overflow|0xC00000FD",
}
SIGNAL = re.compile("|".join(f"({names})" for names in NAMES.values()), re.IGNORECASE)
KINDS = frozenset({*NAMES, UNKNOWN, "deadly-signal", "access-violation"})


def signal_kind(text: str, default: str = UNKNOWN) -> str:
    found = SIGNAL.search(text)
    return list(NAMES)[found.lastindex - 1] if found and found.lastindex else default
