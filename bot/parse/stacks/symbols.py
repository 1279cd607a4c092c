"""Gives frames readable names, and reads the compiler's pass and pattern from them."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from bot.model.failure import Failure, Frame, Stack
from bot.parse import limits
from bot.parse.patterns import regex

MANGLED = regex(r"_{1,2}Z[A-Z0-9a-z][\w.$]++|_?R[INC][\w.$]{8,}+|\?[\w?$]++@\S++")
RUST_HASH = regex(r"::h[0-9a-f]{16}(?:\.llvm\.\d++)?$|\[[0-9a-f]{12,16}\]")
# The sanitizers' symbolizer takes Rust's older names for C++, and leaves these in them.
RUST_ESCAPES = {"$LT$": "<", "$GT$": ">", "$RF$": "&", "$C$": ",", "$u20$": " ", "$u7b$": "{", "$u7d$": "}", "..": "::"}
RUST_ESCAPE = regex("|".join(map(re.escape, RUST_ESCAPES)))
PASS_METHODS = ("::runOnOperation(", "::runOnMachineFunction(", "::runOnFunction(", "::runOnModule(")
PATTERN_METHODS = ("::matchAndRewrite(",)
FRAMEWORK = regex(r"Adaptor|PassManager|^PatternApplicator$|^(?:Op|OpInterface)?(?:Rewrite|Conversion)Pattern|Base$")
NAME_REVERSED = regex(r"\w*+")


class Symbols:
    def __init__(self, budget: limits.ParseBudget) -> None:
        self._budget = budget
        self._paid: set[str] = set()

    def resolve(self, failure: Failure) -> Failure:
        stacks = tuple(Stack(stack.role, tuple(map(self._readable, stack.frames))) for stack in failure.stacks)
        # What freed an operation says more than what tripped over it.
        suspects = sorted(stacks[:2], key=lambda stack: stack.role != "freed")
        names = [frame.function for stack in suspects if stack.role != "allocated" for frame in stack.frames]
        return replace(
            failure,
            stacks=stacks,
            pass_name=failure.pass_name or _owner(names, PASS_METHODS),
            pattern=_owner(names, PATTERN_METHODS),
        )

    def _readable(self, frame: Frame) -> Frame:
        name = frame.function or ""
        if MANGLED.fullmatch(name) and self._afford(name):
            name = _demangled(name)
        elif "$LT$" in name:
            name = RUST_ESCAPE.sub(lambda escape: RUST_ESCAPES[escape[0]], name.replace("_$LT$", "$LT$"))
        name = RUST_HASH.sub("", name) if "::h" in name or "]:" in name else name
        return replace(frame, function=name) if name and name != frame.function else frame

    def _afford(self, name: str) -> bool:
        if name not in self._paid:
            if len(name) > min(limits.SYMBOL_LENGTH, self._budget.symbol_characters):
                self._budget.omit(limits.MANY_SYMBOLS)
                return False
            self._budget.symbol_characters -= len(name)
            self._paid.add(name)
        return True


@lru_cache(maxsize=1024)
def _demangled(name: str) -> str:
    import demangle  # Slow to import, and few texts need it.

    # Windows prints Rust's names without their underscore.
    readable = demangle.demangle(f"_{name}" if name.startswith("R") else name)
    return name if readable.lstrip("_") == name.lstrip("_") else limits.without_middle(readable, limits.SYMBOL_LENGTH)


def _owner(names: list[str | None], methods: tuple[str, ...]) -> str | None:
    """The class of the innermost frame that is one of these methods, unless it is the framework's own."""
    for name in names:
        for method in methods:
            before, found, _ = f"{name}(".partition(method)
            if found and before.count("<") == before.count(">") and not FRAMEWORK.search(owner := _last_name(before)):
                return owner or None
    return None


def _last_name(qualified: str) -> str:
    depth, end = 0, len(qualified)
    while end and (depth or qualified[end - 1] == ">"):
        end -= 1
        depth += (qualified[end] == ">") - (qualified[end] == "<")
    name = NAME_REVERSED.match(qualified[:end][::-1])
    return name[0][::-1] if name else ""
