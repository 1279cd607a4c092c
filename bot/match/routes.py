"""A stack reduced to what tells one bug from another: its first own frames, each with its worth as evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, takewhile

from bot.model import shapes
from bot.model.classes import FrameClass
from bot.model.failure import Frame
from bot.model.knowledge import read_data
from bot.model.names import file_name, name_parts, short_name, words

# Below this depth a stack shows how the program was used, not what is wrong with it.
DEPTH = 8
# Between two reports of one bug, code moves by about this many lines.
DRIFT = 100

_INDEX_FILES = ("mod", "lib", "main", "__init__", "index")


@cache
def _weights() -> dict[str, list[str]]:
    return read_data(__file__, "weights")


@dataclass(frozen=True, slots=True)
class Step:
    parts: tuple[str, ...]
    file: str | None  # Without its directory and extension.
    line: int | None
    inlined: bool
    weak: bool  # It serves many callers, so they say more than it does.
    frame: Frame = field(compare=False)

    @property
    def leaf(self) -> str:
        return self.parts[-1]

    @property
    def label(self) -> str:
        """As much of the name as every compiler prints and it takes to tell it from others."""
        return "::".join(self.parts[-2:]) if self.is_commonplace else self.leaf

    @property
    def is_commonplace(self) -> bool:
        return len(words(self.leaf)) < 2 or self.leaf in _weights()["commonplace"]

    @property
    def is_entry_point(self) -> bool:
        return self.leaf in _weights()["entry_points"]

    @property
    def is_lambda(self) -> bool:
        return len(self.parts) == 1 and self.leaf.startswith(("operator()", "<lambda"))


@dataclass(frozen=True, slots=True)
class Route:
    steps: tuple[Step, ...] = ()
    hidden: int = 0  # Frames without symbols above the first step: the true top is unknown.
    above: tuple[Step, ...] = ()  # The plumbing just above the first step.
    beneath: frozenset[str] = frozenset()  # The plumbing that called the first step.


def step_of(frame: Frame, callee: Step | None = None) -> Step:
    parts = name_parts(frame.function or "")
    said = words(parts[-1]) or [""]
    is_helper = (len(parts) > 1 and shapes.is_getter(frame.function or "")) or any(
        word in _weights()["makers"] for word in (said[0], said[-1])
    )
    # `lookup` calling `lookupImpl` is one step in two frames.
    only_forwards = callee is not None and callee.leaf.startswith(parts[-1]) and callee.parts[:-1] == parts[:-1]
    weak = is_helper or only_forwards or parts[-1] in _weights()["everywhere"] or parts[-1].startswith("operator")
    return Step(parts, file_stem(frame.file), frame.line or None, frame.inlined, weak, frame)


def file_stem(path: str | None) -> str | None:
    """What stays of a path across machines, build directories and a rename from `.c` to `.cc`."""
    if not path or not path.strip("?"):
        return None
    stem = file_name(path).rsplit(".", 1)[0]
    folder = file_name(path[: -len(file_name(path)) - 1])
    return f"{folder}/{stem}" if stem in _INDEX_FILES and path.endswith((".rs", ".py")) else stem


def same_function(a: Step, b: Step) -> bool:
    if a.leaf != b.leaf:
        return False
    if len(a.parts) > 1 and len(b.parts) > 1:
        return a.parts[-2] == b.parts[-2] or (
            not a.is_commonplace and a.file is not None and a.file == b.file and near(a, b)
        )
    # Debug information often lacks the scope of an inlined or file-local function. Then the file stands in for it.
    if a.is_lambda:
        return a.file == b.file and near(a, b)
    if a.file and b.file:
        return a.file == b.file or len(words(a.leaf)) > 2
    return a.parts == b.parts or not a.is_commonplace


def near(a: Step, b: Step) -> bool:
    return a.line is not None and b.line is not None and abs(a.line - b.line) <= DRIFT


def route_of(frames: Sequence[Frame], classes: Sequence[FrameClass]) -> Route:
    classed = list(zip(frames, classes, strict=True))
    top = next((index for index, kind in enumerate(classes) if kind is FrameClass.OWN), len(frames))
    leading = list(takewhile(lambda pair: pair[1] is FrameClass.PLUMBING, reversed(classed[:top])))
    following = takewhile(lambda pair: pair[1] is FrameClass.PLUMBING, classed[top + 1 :])
    above = tuple(step_of(frame) for frame, _ in leading[:DEPTH] if frame.function)
    # A lambda that crashed is the top of the stack, although it has no name to be the culprit by.
    innermost = leading[-1][0] if leading else None
    lambdas = [innermost] if innermost and _is_own_lambda(innermost) else []
    own = [frame for frame, kind in classed[top:] if kind is FrameClass.OWN]
    return Route(
        steps=_distinct_steps(lambdas + own),
        hidden=sum(not (frame.function or "").strip("?") for frame, _ in leading),
        above=tuple(step for step in above if not step.is_lambda),
        beneath=frozenset(short_name(frame.function) for frame, _ in islice(following, DEPTH) if frame.function),
    )


def _is_own_lambda(frame: Frame) -> bool:
    is_source = (frame.file or "").endswith((".cpp", ".cc", ".cxx"))
    return is_source and bool(frame.function) and step_of(frame).is_lambda


def _distinct_steps(frames: Sequence[Frame]) -> tuple[Step, ...]:
    """A function counts once, however often a recursion, a lambda or a cold part repeats it."""
    steps: dict[tuple[tuple[str, ...], str | None], Step] = {}
    previous = None
    for frame in frames:
        parts = name_parts(frame.function or "")
        key = (parts, file_stem(frame.file) if len(parts) == 1 else None)
        if key not in steps:
            previous = steps[key] = step_of(frame, previous)
        if len(steps) == DEPTH:
            break
    return tuple(steps.values())
