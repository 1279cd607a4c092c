"""Compares two failures, and lays the evidence out for people."""

from __future__ import annotations

from dataclasses import dataclass

from bot.match.alignment import Alignment
from bot.match.decision import decide
from bot.match.evidence import Common, Evidence, Moved, Place, gather
from bot.match.kinds import Fault
from bot.match.messages import Likeness, Worth
from bot.match.outcomes import Confidence, Outcome
from bot.match.profile import profile_of
from bot.match.routes import Step
from bot.model.classes import FrameRules
from bot.model.failure import Failure, Frame
from bot.model.names import file_name, short_name

# Each confidence has its own band of scores, so that sorting by score never puts a doubt above a match.
_BANDS = {"known": (0.7, 1.0), "related": (0.4, 0.69), None: (0.0, 0.39)}
_MESSAGE_AGREEMENT = {Likeness.SAME: 1.0, Likeness.SIMILAR: 0.8, Likeness.SIBLING: 0.7, Likeness.DIFFERENT: 0.5}
# One check catches one bug after another. Of several that match, the nearest version's is the likeliest.
_LINE_AGREEMENT = {Moved.NOT: 1.0, Moved.A_LITTLE: 0.8, Moved.FAR: 0.6, Moved.VERY_FAR: 0.6}
# What is missing from one report neither agrees nor contradicts: it counts a little less than agreement.
_UNCOMPARED = 0.9
_MAX_CELL = 300
_NOTHING_COMMON = Common()


@dataclass(frozen=True, slots=True)
class Row:
    """`left` and `right` are text from a trace; `note` is ours."""

    left: str | None
    right: str | None
    agrees: bool
    note: str


@dataclass(frozen=True, slots=True)
class Comparison:
    confidence: Confidence | None
    score: float
    why: str  # In our words only: it holds no text from a trace.
    message_only: bool = False  # No stack bears the match out.
    rows: tuple[Row, ...] = ()


def compare(a: Failure, b: Failure, rules: FrameRules, common: Common = _NOTHING_COMMON) -> Comparison:
    evidence = gather(profile_of(a, rules), profile_of(b, rules), common)
    outcome = decide(evidence)
    return Comparison(
        confidence=outcome.confidence,
        score=score(outcome, _agreement(evidence)),
        why=outcome.why,
        message_only=_rests_on_message(outcome, evidence),
        rows=(*_heading_rows(a, b, evidence), *_stack_rows(evidence, common)),
    )


def _rests_on_message(outcome: Outcome, evidence: Evidence) -> bool:
    if outcome is Outcome.SAME_TEST:
        return evidence.stack is None and evidence.left.fault is not Fault.TEST
    return outcome in (Outcome.SAME_MESSAGE, Outcome.SAME_MESSAGE_AND_PLACE)


def score(outcome: Outcome, agreement: float) -> float:
    low, high = _BANDS[outcome.confidence]
    return round(low + (high - low) * agreement, 3)


def _agreement(evidence: Evidence) -> float:
    """The share of the evidence that agrees, from 0 to 1."""
    left, right, (ours, theirs) = evidence.left, evidence.right, evidence.cycles
    if ours and theirs:
        return len(ours & theirs) / len(ours | theirs)
    stacks = [side.similarity for side in (evidence.stack, evidence.partner) if side]
    if evidence.message is Likeness.UNKNOWN:
        return _mean(stacks or [0.0]) * (1.0 if left.fault is right.fault else _UNCOMPARED)
    # Where stacks bear a match out, a little drift says nothing against the first report.
    line = 1.0 if stacks and evidence.moved is Moved.A_LITTLE else _LINE_AGREEMENT[evidence.moved]
    return _mean(stacks or [_UNCOMPARED]) * _MESSAGE_AGREEMENT[evidence.message] * line


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _heading_rows(a: Failure, b: Failure, evidence: Evidence) -> list[Row]:
    """What only one report shows was not compared, and gets no row."""
    rows = [Row(f"{a.tool} {a.kind}", f"{b.tool} {b.kind}", evidence.left.fault is evidence.right.fault, "kind")]
    if evidence.message is not Likeness.UNKNOWN:
        rows.append(Row(_cell(a.message), _cell(b.message), evidence.message is Likeness.SAME, _message_note(evidence)))
    if evidence.place is not Place.UNKNOWN:
        agrees = evidence.place in (Place.SAME_LINE, Place.SAME_FUNCTION, Place.SAME_COLUMN, Place.NEARBY)
        note = evidence.place.name.lower().replace("_", " ")
        rows.append(Row(_frame_cell(a.position), _frame_cell(b.position), agrees, f"position: {note}"))
    if a.test and b.test:
        rows.append(Row(_cell(a.test), _cell(b.test), a.test == b.test, "test"))
    return rows


def _message_note(evidence: Evidence) -> str:
    if evidence.is_common_message:
        return "message: seen in many bugs"
    is_generic = evidence.worth.needs_stack or evidence.worth is Worth.STOCK
    return f"message: {evidence.message.name.lower()}{', generic' if is_generic else ''}"


def _stack_rows(evidence: Evidence, common: Common) -> list[Row]:
    ours, theirs = evidence.cycles
    if ours and theirs:
        sides = [[name if name in cycle else None for cycle in evidence.cycles] for name in sorted(ours | theirs)]
        return [Row(a, b, a == b, "in the cycle") for a, b in sides]
    partner = "other side" if evidence.left.fault.is_conflict else "freed in"
    return _aligned_rows(evidence.stack, "frame", common) + _aligned_rows(evidence.partner, partner, common)


def _aligned_rows(alignment: Alignment | None, heading: str, common: Common) -> list[Row]:
    return [
        Row(
            _frame_cell(left.frame if left else None),
            _frame_cell(right.frame if right else None),
            same,
            heading + _remark(left, right, common),
        )
        for left, right, same in (alignment.pairs if alignment else ())
    ]


def _remark(left: Step | None, right: Step | None, common: Common) -> str:
    if not left or not right:
        return ": inlined" if any(step and step.inlined for step in (left, right)) else ": in one report only"
    if left.label in common.frames:
        return ": seen in many bugs"
    return ": weighs little" if left.weak and right.weak else ""


def _frame_cell(frame: Frame | None) -> str | None:
    if not frame:
        return None
    place = file_name(frame.file or "") + (f":{frame.line}" if frame.file and frame.line else "")
    return _cell(f"{short_name(frame.function or '')} {place}")


def _cell(text: str | None) -> str | None:
    return " ".join((text or "")[:_MAX_CELL].split()) or None
