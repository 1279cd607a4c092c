"""A stack reduced to what tells one bug from another: its first own frames, each with its worth as evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import dropwhile, takewhile

from bot.model import helper_frames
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
def _names() -> dict[str, list[str]]:
    return read_data(__file__, "names")


@dataclass(frozen=True, slots=True)
class Step:
    parts: tuple[str, ...]
    file: str | None  # Without its directory and extension.
    line: int | None
    inlined: bool
    label: str  # As much of the name as every compiler prints and it takes to tell it from others.
    is_commonplace: bool  # Its last name means nothing without its class or its file.
    weak: bool  # It serves many callers, so they say more than it does.
    beneath: frozenset[str]  # The library code between it and the next step.
    frame: Frame = field(compare=False)

    @property
    def leaf(self) -> str:
        return self.parts[-1]

    @property
    def is_entry_point(self) -> bool:
        return self.leaf in _names()["entry_points"]

    @property
    def is_everywhere(self) -> bool:
        return self.leaf in _names()["everywhere"]

    @property
    def is_lambda(self) -> bool:
        return len(self.parts) == 1 and self.leaf.startswith(("operator()", "<lambda"))


@dataclass(frozen=True, slots=True)
class Route:
    steps: tuple[Step, ...] = ()
    hidden: int = 0  # Frames without symbols above the first step: the true top is unknown.
    above: tuple[Step, ...] = ()  # The plumbing just above the first step.


def step_of(frame: Frame, callee: Step | None = None, beneath: frozenset[str] = frozenset()) -> Step:
    parts = name_parts(frame.function or "")
    # `lookup` calling `lookupImpl` is one step in two frames.
    only_forwards = callee is not None and callee.leaf.startswith(parts[-1]) and callee.parts[:-1] == parts[:-1]
    weak = only_forwards or _serves_many(frame.function or "")
    is_commonplace = len(words(parts[-1])) < 2 or parts[-1] in _names()["commonplace"]
    return Step(
        parts=parts,
        file=file_stem(frame.file),
        line=frame.line or None,
        inlined=frame.inlined,
        label="::".join(parts[-2:]) if is_commonplace else parts[-1],
        is_commonplace=is_commonplace,
        weak=weak,
        beneath=beneath,
        frame=frame,
    )


@lru_cache(maxsize=8192)
def _serves_many(function: str) -> bool:
    """`getType`, `createNode` and `list_new` do. A longer name belongs to a function with one purpose."""
    *scopes, leaf = name_parts(function)
    said, makers = words(leaf) or [""], _names()["makers"]
    if leaf in _names()["everywhere"] or said[0] == "operator" or said[-1] in makers:
        return True
    return (
        len(said) <= 2 if said[0] in makers else bool(scopes) and len(said) <= 3 and helper_frames.is_getter(function)
    )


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


def route_of(classed: Sequence[tuple[Frame, FrameClass]]) -> Route:
    top = next((index for index, (_, kind) in enumerate(classed) if kind is FrameClass.OWN), len(classed))
    # The C library's frame that has no name is where a signal came in, and what it called is the handler.
    inward = dropwhile(lambda pair: pair[1] is FrameClass.NOISE and pair[0].function, reversed(classed[:top]))
    leading = [frame for frame, _ in takewhile(lambda pair: pair[1] is FrameClass.PLUMBING, inward)]
    # A lambda that crashed is the top of the stack, although it has no name to be the culprit by.
    lambdas = [(frame, FrameClass.OWN) for frame in leading[-1:] if _is_own_lambda(frame)]
    named = (step_of(frame) for frame in leading[:DEPTH] if frame.function)
    return Route(
        steps=_steps([*lambdas, *classed[top:]]),
        hidden=sum(not (frame.function or "").strip("?") for frame in leading),
        above=tuple(step for step in named if not step.is_lambda),
    )


def _is_own_lambda(frame: Frame) -> bool:
    is_source = (frame.file or "").endswith((".cpp", ".cc", ".cxx"))
    return is_source and bool(frame.function) and step_of(frame).is_lambda


def _steps(classed: Sequence[tuple[Frame, FrameClass]]) -> tuple[Step, ...]:
    """A function counts once, however often a recursion, a lambda or a cold part repeats it."""
    firsts: dict[tuple[tuple[str, ...], str | None], tuple[Frame, set[str]]] = {}
    library: set[str] = set()
    for frame, kind in classed:
        if kind is FrameClass.OWN:
            if len(firsts) == DEPTH:
                break
            parts = name_parts(frame.function or "")
            _, library = firsts.setdefault((parts, file_stem(frame.file) if len(parts) == 1 else None), (frame, set()))
        elif frame.function:
            library.add(short_name(frame.function))
    steps: list[Step] = []
    for frame, library in firsts.values():
        steps.append(step_of(frame, steps[-1] if steps else None, frozenset(library)))
    return tuple(steps)
