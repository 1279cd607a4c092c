"""Lines up two routes so that an inlined, added or renamed frame costs little, and reads the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import dropwhile, pairwise, takewhile, zip_longest

from bot.match.keys import frame_key
from bot.match.rarity import COMMON, MOST_BUGS, Rarity
from bot.match.routes import DRIFT, Route, Step, same_function
from bot.model.helper_frames import in_header
from bot.model.names import words

# Each frame weighs this much of the one that it called.
_DECAY = 0.7
# A helper, or a frame that the registry has seen in many bugs, weighs this much of another.
_WEAK = 0.3
# An optimiser folds a frame or two into the top one. More than that is another crash further down.
_MAX_INLINED = 2
_TELLING_FRAMES = 3
# A longer way through one class is that class's own logic.
_MAX_HELPER_METHODS = 3
# Within one revision, a statement and its neighbours lie this close together.
_STATEMENT_LINES = 20


class Top(Enum):
    SAME = auto()
    INLINED = auto()  # One report has extra frames on top, and shows that the other has them inlined.
    PERHAPS_INLINED = auto()  # It has extra frames, and the other has no debug information to say.
    DEEPER = auto()  # It has extra frames that the other would probably have shown.
    OTHER_STATEMENT = auto()
    ONLY_HELPER = auto()  # A helper is shared, but not the code that used it.
    DIFFERENT = auto()


class Callers(Enum):
    AGREE = auto()
    RENAMED = auto()  # The direct caller has another name, but the same parameters or place.
    REPLACED = auto()  # The direct caller is another function, and the rest agrees.
    UNKNOWN = auto()  # A stack ends at its top frame.
    DIFFER = auto()


@dataclass(frozen=True, slots=True)
class Alignment:
    pairs: tuple[tuple[Step | None, Step | None, bool], ...]  # Left, right, and whether they are one function.
    top: Top
    callers: Callers
    similarity: float  # The weight of what agrees, as a share of what could be compared.
    bugs: int  # That pass through the rarest of the first frames that agree.
    shared: int
    depth: int  # Of the shorter route.
    is_distinctive: bool  # What is shared is more than helpers and frames common to many bugs.
    is_hidden: bool
    hides_alike: bool  # As few frames are hidden in both, under something smaller than a whole pass or test.


def align(left: Route, right: Route, rarity: Rarity) -> Alignment | None:
    """None if either route has no own frame."""
    if not left.steps or not right.steps:
        return None
    # One report may show a frame to be an accessor, where the other has no file names to tell.
    a, b = _without_helpers(left.steps, right.above), _without_helpers(right.steps, left.above)
    sides = _Side(a, rarity), _Side(b, rarity)
    matches = _best_matches(*sides)
    strength = sum(sides[0].strengths[i] for i, _ in matches)
    return Alignment(
        pairs=_pairs(a, b, matches),
        top=_top(*sides, matches),
        callers=_callers_beyond_helpers(*sides, matches),
        similarity=_similarity(*sides, matches),
        bugs=_bugs_alike(sides[0], matches),
        shared=len(matches),
        depth=min(len(a), len(b)),
        is_distinctive=strength >= 1 or (1 < len(matches) == len(a) == len(b) and not a[0].is_everywhere),
        hides_alike=left.hidden == right.hidden <= _MAX_INLINED and not a[0].is_entry_point,
        is_hidden=_is_hidden(left, right),
    )


Matches = Sequence[tuple[int, int]]


class _Side:
    def __init__(self, steps: Sequence[Step], rarity: Rarity) -> None:
        self.steps = steps
        self.bugs = [rarity.bugs.get(frame_key(step.label), 1) for step in steps]
        self.strengths = [
            _WEAK if it.weak or bugs >= COMMON else 1.0 for it, bugs in zip(steps, self.bugs, strict=True)
        ]
        # A weak frame hardly pushes its callers down, so the weight falls on the first frames that tell.
        self.weights = [own * _DECAY ** sum(self.strengths[:index]) for index, own in enumerate(self.strengths)]
        self.anchor = self.strengths.index(1.0) if 1.0 in self.strengths else 0


def _bugs_alike(side: _Side, matches: Matches) -> int:
    first = (i for i, _ in matches if i < side.anchor + _TELLING_FRAMES and not side.steps[i].is_everywhere)
    return min((side.bugs[i] for i in first), default=MOST_BUGS)


def _is_hidden(left: Route, right: Route) -> bool:
    """Frames without symbols hide nothing if the other report shows plumbing in their place."""
    if left.hidden and right.hidden:
        return True
    shares_plumbing = any(same_function(a, b) for a in left.above for b in right.above)
    return bool(left.hidden or right.hidden) and not shares_plumbing


def _without_helpers(steps: Sequence[Step], helpers: Sequence[Step]) -> Sequence[Step]:
    return tuple(dropwhile(lambda step: any(same_function(step, helper) for helper in helpers), steps)) or steps


def _best_matches(a: _Side, b: _Side) -> Matches:
    """The heaviest common subsequence."""
    chains: list[tuple[float, tuple[tuple[int, int], ...]]] = []
    for i, left in enumerate(a.steps):
        for j, right in enumerate(b.steps):
            if left.parts[-1] == right.parts[-1] and same_function(left, right):
                earlier = (chain for chain in chains if chain[1][-1][0] < i and chain[1][-1][1] < j)
                weight, matches = max(earlier, default=(0.0, ()))
                chains.append((weight + a.weights[i] + b.weights[j], (*matches, (i, j))))
    return max(chains, default=(0.0, ()))[1]


def _pairs(a: Sequence[Step], b: Sequence[Step], matches: Matches) -> tuple[tuple[Step | None, Step | None, bool], ...]:
    pairs: list[tuple[Step | None, Step | None, bool]] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *matches, (len(a), len(b))]):
        pairs += [(left, right, False) for left, right in zip_longest(a[i + 1 : next_i], b[j + 1 : next_j])]
        if next_i < len(a):
            pairs.append((a[next_i], b[next_j], True))
    return tuple(pairs)


def _similarity(a: _Side, b: _Side, matches: Matches) -> float:
    if not matches:
        return 0.0
    agreed, differed = sum(a.weights[i] + b.weights[j] for i, j in matches), 0.0
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *matches]):
        left, right = a.weights[i + 1 : next_i], b.weights[j + 1 : next_j]
        # Frames on one side only were inlined or added. One frame against another may have been renamed.
        differed += (sum(left) + sum(right)) * {0: 0.25, 1: 0.5}.get(min(len(left), len(right)), 1.0)
    i, j = matches[-1]
    if not any(a.steps[index].is_entry_point for index, _ in matches):
        # Where one stack was cut, the rest of the other contradicts nothing.
        differed += sum(left + right for left, right in zip(a.weights[i + 1 :], b.weights[j + 1 :], strict=False))
    return agreed / (agreed + differed)


def _top(a: _Side, b: _Side, matches: Matches) -> Top:
    if not matches or min(matches[0]) > 0 or max(matches[0]) > _MAX_INLINED:
        return Top.DIFFERENT
    if all(i != a.anchor and j != b.anchor for i, j in matches):
        return Top.ONLY_HELPER
    (i, j), *callers = matches
    left, right = a.steps[i], b.steps[j]
    moved = abs(left.line - right.line) if left.line and right.line else None
    is_unedited = any(_pins(a.steps[k], b.steps[m], left) for k, m in callers)
    if i == j:
        # Without its class, `run` may be any of several in its file.
        is_ambiguous = left.is_commonplace and 1 in (len(left.parts), len(right.parts))
        limit = _STATEMENT_LINES if is_unedited else DRIFT if is_ambiguous else None
        return Top.OTHER_STATEMENT if moved and limit and moved > limit else Top.SAME
    if is_unedited and moved:
        return Top.DIFFERENT
    if moved == 0 or all(step.inlined or step.weak or in_header(step.frame) for step in (*a.steps[:i], *b.steps[:j])):
        return Top.INLINED
    return Top.DEEPER if (right if i else left).line else Top.PERHAPS_INLINED


def _pins(left: Step, right: Step, top: Step) -> bool:
    """A line further down the top frame's file has not moved, so the top frame's code has not either."""
    return left.file == top.file and left.line == right.line and (left.line or 0) > (top.line or 0)


def _callers_beyond_helpers(a: _Side, b: _Side, matches: Matches) -> Callers:
    """A few methods of one class may be one helper, so whoever called into the class must agree too."""
    callers, entries = _callers(a, b, matches, (a.anchor, b.anchor)), (_way_into_class(a), _way_into_class(b))
    if callers is Callers.AGREE and entries != (a.anchor, b.anchor) and entries in matches:
        return Callers.REPLACED if _callers(a, b, matches, entries) in (Callers.REPLACED, Callers.DIFFER) else callers
    return callers


def _way_into_class(side: _Side) -> int:
    """A class that is entered by a method such as `run` is a pass or a task, and its caller only a driver."""
    scope = side.steps[side.anchor].parts[:-1]
    inside = list(takewhile(lambda step: step.parts[:-1] == scope, side.steps[side.anchor :]))
    is_helper = (
        scope and scope[-1][0].isupper() and len(inside) <= _MAX_HELPER_METHODS and not inside[-1].is_commonplace
    )
    return side.anchor + (len(inside) - 1 if is_helper else 0)


def _callers(a: _Side, b: _Side, matches: Matches, of: tuple[int, int]) -> Callers:
    anchors = [index for index, (i, j) in enumerate(matches) if i >= of[0] and j >= of[1]]
    if not anchors:
        return Callers.DIFFER if matches and len(matches) < min(len(a.steps), len(b.steps)) else Callers.UNKNOWN
    (i, j), *deeper = matches[anchors[0] :]
    if not deeper:
        is_last = i + 1 == len(a.steps) or j + 1 == len(b.steps)
        if (is_last and anchors[0] > 0) or _called_by_library(a.steps[i:], b.steps[j:]):
            return Callers.AGREE
        return Callers.UNKNOWN if is_last else Callers.DIFFER
    next_i, next_j = deeper[0]
    skipped = min(next_i - i, next_j - j) - 1
    if skipped == 0 or a.steps[i].is_entry_point:
        return Callers.AGREE
    if skipped > 1 or all(a.strengths[k] < 1 for k, _ in deeper):
        return Callers.DIFFER
    # Not all: a caller reaches two neighbours from two of its lines.
    is_one_revision = 2 * sum(a.steps[k].line == b.steps[m].line for k, m in matches) > len(matches)
    return Callers.RENAMED if _looks_renamed(a.steps[i + 1], b.steps[j + 1], is_one_revision) else Callers.REPLACED


def _called_by_library(a: Sequence[Step], b: Sequence[Step]) -> bool:
    """Both stacks go on into a framework, and no own frame beyond it speaks against them."""
    if not a[0].beneath or not b[0].beneath:
        return False
    if a[0].beneath & b[0].beneath and (a[0].is_entry_point or 1 in (len(a), len(b))):
        return True
    # Any glue will do: a project may swap one binding library for another.
    return all(step.weak for step in (*a[1:], *b[1:]))


def _looks_renamed(left: Step, right: Step, is_one_revision: bool) -> bool:
    """A renamed function stays where it was and keeps its parameters. Its neighbour has another line."""
    if left.is_entry_point or left.leaf == right.leaf:
        return False  # The same method of another class is another pattern or pass.
    if left.line and right.line:
        moved = abs(left.line - right.line)
        has_drifted = not is_one_revision and moved <= 2 * _STATEMENT_LINES and _is_reworded(left, right)
        return left.file == right.file and (not moved or has_drifted)
    parameters = [
        (step.frame.function or "").replace(" ", "").rpartition("(")[2].partition(")")[0] for step in (left, right)
    ]
    return left.parts[:-1] == right.parts[:-1] and parameters[0] == parameters[1] and _is_reworded(left, right)


def _is_reworded(left: Step, right: Step) -> bool:
    """A new name changes the verb, or only adds words. `visitAdd` and `visitSub` are two functions."""
    a, b = words(left.leaf), words(right.leaf)
    return set(a) <= set(b) or set(b) <= set(a) or (a[0] != b[0] and not set(a).isdisjoint(b))
