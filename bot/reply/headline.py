"""Words for what kind of failure it is, and for as much of its message as says more."""

from __future__ import annotations

import re

from bot.model.failure import Failure

_SANITIZERS = ("asan", "lsan", "msan", "tsan", "hwasan", "valgrind")
_TOOLS = {
    "assert": "Assertion failed",
    "check": "Check failed",
    "gcc": "Internal compiler error",
    "test": "Test failed",
    "ubsan": "Undefined behaviour",
}
_SIGNALS = {
    "segv": "Segmentation fault",
    "abrt": "Aborted",
    "bus": "Bus error",
    "ill": "Illegal instruction",
    "fpe": "Floating-point exception",
    "trap": "Trap",
}
_KINDS = {
    "ice": "Internal compiler error",
    "log-line": "Job failed",
    "oops": "Kernel oops",
    "unreachable": "Unreachable executed",
    **_SIGNALS,
}
_WORD = re.compile(r"\w+")
_NAMES_A_SIGNAL = re.compile(r"sig[a-z]{3,4}|signal|seg(?:v|fault)|abort|killed|by|subprocess|exit|code|\d\d?|0x.")


def kind_of(failure: Failure) -> str:
    kind = failure.kind if re.fullmatch(r"[a-z][a-z-]{0,50}", failure.kind) else "failure"
    if failure.tool in _SANITIZERS:
        return kind
    if (failure.tool, kind) == ("test", "timeout"):
        return "Timed out"
    signal = kind.upper() if kind.startswith("sig") and kind != "signal" else None
    return _KINDS.get(kind) or _TOOLS.get(failure.tool) or signal or kind.replace("-", " ").capitalize()


def news_in_message(failure: Failure) -> str:
    """Empty where it only says the kind again. A sanitizer's holds nothing but sizes and addresses."""
    if failure.tool in _SANITIZERS:
        return ""
    said, is_signal = set(_WORD.findall(kind_of(failure).lower())), failure.kind in _SIGNALS
    words = list(_WORD.finditer(failure.message[:200].lower()))
    new = [it for it in words if it[0] not in said and not (is_signal and _NAMES_A_SIGNAL.fullmatch(it[0]))]
    if words and not new:
        return ""
    return failure.message[new[0].start() :] if new and is_signal else failure.message
