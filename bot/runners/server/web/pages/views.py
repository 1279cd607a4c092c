"""Stored data in the shapes that the registry's templates show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.known.duplicates import read_reference
from bot.model.classes import FrameRules, classify
from bot.model.correction import Correction
from bot.model.culprit import culprit_frame, title
from bot.model.failure import Failure, Frame
from bot.model.fix import Fix
from bot.model.names import file_name, short_name
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.model.stored import Repository, StoredIssue
from bot.runners.server.web.pages.visibility import may_show
from bot.store import corrections
from bot.store.database import Readable

_MOST_FRAMES = 60
_ROLES = {
    "crash": "Failing stack",
    "freed": "Freed",
    "allocated": "Allocated",
    "other": "Other access",
    "thread": "Thread started",
    "cause": "Cause",
}
_CLOSED = {"not_planned": "Not planned", "duplicate": "Duplicate"}
# What stands between a correction's thread and its target.
_TEACHING = {
    "duplicate": "is a duplicate of",
    "known": "shows the known issue",
    "file": "had its failure filed as",
    "fixed-by": "is fixed by",
    "distinct": "is another bug than",
}


@dataclass(frozen=True)
class Standing:
    state: str  # "Open", "Fixed", or how it was closed.
    fix: Reference | None = None
    backports: tuple[str, ...] = ()
    is_confirmed: bool = True  # A fix that a maintainer has only named may not have been merged.


@dataclass(frozen=True)
class ShownFrame:
    name: str
    position: str
    kind: str  # Its class, or "culprit".


@dataclass(frozen=True)
class ShownStack:
    heading: str
    frames: list[ShownFrame]
    omitted: int


@dataclass(frozen=True)
class ShownFailure:
    sighting: Sighting
    title: str
    stacks: list[ShownStack]


@dataclass(frozen=True)
class ShownCorrection:
    correction: Correction
    words: str
    target: Reference


def standings(store: Readable, repository: Repository, issues: Iterable[StoredIssue]) -> dict[int, Standing]:
    told = {correction.subject: correction for correction in corrections.with_verb(store, repository.id, "fixed-by")}
    return {it.number: _standing(store, repository, it, told.get(f"#{it.number}")) for it in issues}


def _standing(store: Readable, repository: Repository, issue: StoredIssue, told: Correction | None) -> Standing:
    state = "Open" if issue.state == "open" else _CLOSED.get(issue.state_reason or "", "Closed")
    fix = Fix(**issue.fix) if issue.fix else None
    if fix and may_show(store, repository, fix.reference):
        return Standing("Fixed" if state == "Closed" else state, fix.reference, tuple(sorted(fix.backports)))
    named = _target(store, repository, told) if told else None
    return Standing(state, named, is_confirmed=False)


def taught(store: Readable, repository: Repository, number: int) -> list[ShownCorrection]:
    """What maintainers have said of this issue, newest first."""
    about = corrections.naming(store, repository.id, f"#{number}") + corrections.of_thread(store, repository.id, number)
    return [
        ShownCorrection(correction, _TEACHING[correction.verb], target)
        for correction in sorted(
            {correction.id: correction for correction in about}.values(), key=lambda correction: -correction.given_at
        )
        if correction.verb in _TEACHING and (target := _target(store, repository, correction))
    ]


def failure_of(sighting: Sighting, rules: FrameRules) -> ShownFailure:
    failure = sighting.failure
    stacks = [
        ShownStack(_ROLES.get(stack.role, stack.role), frames[:_MOST_FRAMES], len(frames[_MOST_FRAMES:]))
        for stack in failure.stacks
        if (frames := _frames(failure, stack.frames, [kind.value for kind in classify(stack, rules)], rules))
    ]
    return ShownFailure(sighting, title(failure, rules), stacks)


def _frames(failure: Failure, frames: Sequence[Frame], kinds: list[str], rules: FrameRules) -> list[ShownFrame]:
    culprit = culprit_frame(failure, rules)
    return [
        ShownFrame(short_name(frame.function or "?"), _position(frame), "culprit" if frame is culprit else kind)
        for frame, kind in zip(frames, kinds, strict=True)
        if kind != "noise"
    ]


def _position(frame: Frame) -> str:
    return file_name(frame.file or frame.module or "") + (f":{frame.line}" if frame.file and frame.line else "")


def _target(store: Readable, repository: Repository, correction: Correction) -> Reference | None:
    target = read_reference(correction.target, repository, repository) if correction.target else None
    return target if target and may_show(store, repository, target) else None
