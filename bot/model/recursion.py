"""Finds the functions that call each other without end."""

from __future__ import annotations

from collections import Counter

from bot.model.classes import FrameClass, FrameRules, classify
from bot.model.failure import Failure, Stack
from bot.model.names import short_name

_OVERFLOW_WORDS = ("stack-overflow", "stack overflow", "stackoverflow", "overflowed its stack", "recursionerror")
_UNAWARE_TOOLS = ("llvm", "debugger", "gcc", "rust")
# A bare segmentation fault is taken for an overflow when this many frames, up to the last one shown, go round.
# Fewer would also fit an ordinary crash in a tree walk whose stack was cut.
_MIN_CIRCLING_FRAMES = 8
_MIN_TURNS = 8
_MAX_FRAMES = 256


def cycle(failure: Failure, rules: FrameRules) -> frozenset[str]:
    """The short names of the own functions in the faulting stack's cycle. Empty unless the stack ran out."""
    said = f"{failure.kind} {failure.message[:200]}".lower()
    declared = failure.kind != "assertion" and any(word in said for word in _OVERFLOW_WORDS)
    # Sanitizers and language runtimes say so when the stack runs out.
    is_bare_fault = failure.tool in _UNAWARE_TOOLS and (
        failure.kind in ("crash", "segv", "bus") or "segmentation" in said
    )
    frames = failure.stacks[0].frames[:_MAX_FRAMES] if failure.stacks and (declared or is_bare_fault) else ()
    if len({frame.function for frame in frames}) == len(frames):
        return frozenset()
    classed = zip(frames, classify(Stack("crash", frames), rules), strict=True)
    names = [short_name(frame.function or "") for frame, kind in classed if kind is FrameClass.OWN]
    counts = Counter(names)
    # A function that comes round far less often than the rest belongs to the way in.
    enough = max(2 if declared else 3, max(counts.values(), default=0) // 8)
    members = frozenset(name for name, count in counts.items() if count >= enough)
    if declared or not members:
        return members
    circling = names[next(index for index, name in enumerate(names) if name in members) :]
    strays = sum(name not in members for name in circling)
    endless = len(circling) >= _MIN_CIRCLING_FRAMES and strays <= len(circling) // 10 and circling[-1] in members
    # Loads and tree walks nest a few deep. Below several other frames, only many turns show that the stack ran out.
    is_on_top = len(names) - len(circling) < 2
    return members if endless and (is_on_top or max(counts.values()) >= _MIN_TURNS) else frozenset()
