"""What two failures have in common, as data. The decision, the score and the explanation all read this."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from bot.match.alignment import Alignment, align
from bot.match.messages import Likeness, Worth, fill_one_template, likeness
from bot.match.profile import Profile, Site
from bot.match.routes import DRIFT, same_function

# Of a line's number. A release or two move it by less.
_YEARS_OF_GROWTH = 0.25


class Place(Enum):
    """How the positions that two messages name are related."""

    SAME_LINE = auto()
    SAME_FUNCTION = auto()
    SAME_COLUMN = auto()  # And a line nearby.
    NEARBY = auto()
    SAME_FILE = auto()
    OTHER_FUNCTION = auto()
    OTHER_FILE = auto()
    UNKNOWN = auto()


class Moved(Enum):
    """How far the line that a message names has moved. It is the only clock that every report carries."""

    NOT = auto()  # Or one report has no line.
    A_LITTLE = auto()
    FAR = auto()
    VERY_FAR = auto()  # As it takes a file years to grow.


@dataclass(frozen=True, slots=True)
class Common:
    """Which parts of a failure the registry has seen in many different bugs."""

    frames: frozenset[str] = frozenset()  # By their labels.
    message: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    left: Profile
    right: Profile
    message: Likeness
    worth: Worth  # Of the message that says less.
    is_common_message: bool
    place: Place
    moved: Moved
    stack: Alignment | None
    partner: Alignment | None
    cycles: tuple[frozenset[str], frozenset[str]]  # Each function under one label in both.


def gather(left: Profile, right: Profile, common: Common) -> Evidence:
    stack, partner = _alignments(left, right, common)
    return Evidence(
        left=left,
        right=right,
        message=_likeness(left, right),
        worth=min(left.message.worth, right.message.worth, key=lambda worth: worth.value),
        is_common_message=common.message or left.message.is_catch_all,
        place=_place(left.site, right.site) if left.site and right.site else Place.UNKNOWN,
        moved=_moved(left.site, right.site),
        stack=stack,
        partner=partner,
        cycles=(_spelt_as(left.cycle, right.cycle), _spelt_as(right.cycle, left.cycle)),
    )


def _likeness(left: Profile, right: Profile) -> Likeness:
    """No masking can tell a reporter's `helper` from an author's word, but one line and column is one statement."""
    a, b = left.site, right.site
    is_one_statement = a and b and a.column and (a.file, a.line, a.column) == (b.file, b.line, b.column)
    if is_one_statement and fill_one_template(left.message, right.message):
        return Likeness.SAME
    return likeness(left.message, right.message)


def _spelt_as(cycle: frozenset[str], other: frozenset[str]) -> frozenset[str]:
    """GCC leaves the scope off a file-local function, and Clang does not."""
    leaves = {label: label.rpartition("::")[2] for label in cycle}
    return frozenset(leaf if leaf in other and label not in other else label for label, leaf in leaves.items())


def _moved(a: Site | None, b: Site | None) -> Moved:
    if not (a and b and a.line and b.line) or a.line == b.line:
        return Moved.NOT
    distance = abs(a.line - b.line)
    if distance <= DRIFT:
        return Moved.A_LITTLE
    return Moved.VERY_FAR if distance > _YEARS_OF_GROWTH * max(a.line, b.line) else Moved.FAR


def _alignments(left: Profile, right: Profile, common: Common) -> tuple[Alignment | None, Alignment | None]:
    straight = align(left.route, right.route, common.frames), align(left.partner, right.partner, common.frames)
    if not left.fault.is_conflict:
        return straight
    # Which side of a race is reported first is chance.
    crossed = align(left.route, right.partner, common.frames), align(left.partner, right.route, common.frames)
    first, second = max(straight, crossed, key=lambda sides: sum(side.similarity for side in sides if side))
    return (first, second) if first else (second, None)


def _place(a: Site, b: Site) -> Place:
    distance = abs(a.line - b.line) if a.line and b.line else None
    if a.function and b.function:
        if a.function.leaf != b.function.leaf and not same_function(a.function, b.function):
            return Place.OTHER_FUNCTION if a.file == b.file else Place.OTHER_FILE
        if a.file != b.file and not same_function(a.function, b.function):
            return Place.OTHER_FILE
        return Place.SAME_LINE if distance == 0 else Place.SAME_FUNCTION
    if not a.file or not b.file:
        return Place.UNKNOWN
    if a.file != b.file:
        return Place.OTHER_FILE
    if distance is None or distance > DRIFT:
        return Place.SAME_FILE
    return (
        Place.SAME_LINE if distance == 0 else Place.SAME_COLUMN if a.column and a.column == b.column else Place.NEARBY
    )
