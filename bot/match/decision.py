"""Decides from the evidence whether two failures are one bug. Where in doubt, they are not."""

from __future__ import annotations

from bot.match.alignment import Alignment, Callers, Top
from bot.match.evidence import Evidence, Moved, Place
from bot.match.kinds import Fault, can_be_one_bug
from bot.match.messages import Likeness, Worth
from bot.match.outcomes import Outcome
from bot.match.routes import DEPTH

# The top two frames carry this much of a short stack's weight. A deep stack needs a third to agree.
SIMILAR_STACKS = 0.6
# Where both go on beyond what is compared, as a compiler's do, three frames are often one chain of helpers.
_SIMILAR_LONG_STACKS = 0.75
# A few differing callers are often just another driver or test. This many are another route through the project.
_DEEP = 5

_AGREEING_TOPS = (Top.SAME, Top.INLINED)
_OTHER_CALLERS = (Callers.REPLACED, Callers.DIFFER)
_ONE_PLACE = (Place.SAME_LINE, Place.SAME_FUNCTION, Place.SAME_COLUMN, Place.NEARBY)
# All that could be compared agrees, but it was too little. That the same test hit both makes up for it.
_UNCONTRADICTED = (Outcome.ONE_FRAME, Outcome.HIDDEN_TOP, Outcome.COMMON_SYMPTOM, Outcome.GENERIC_MESSAGE)


def decide(evidence: Evidence) -> Outcome:
    outcome = _without_test(evidence)
    is_same_test = evidence.left.test is not None and evidence.left.test == evidence.right.test
    return Outcome.SAME_TEST if is_same_test and outcome in _UNCONTRADICTED else outcome


def _without_test(evidence: Evidence) -> Outcome:
    left, right = evidence.left, evidence.right
    if not can_be_one_bug(left.fault, right.fault):
        return Outcome.OTHER_FAULT
    if left.fault is Fault.TEST:
        return _by_test(evidence)
    if left.cycle or right.cycle:
        return _by_cycle(evidence)
    if evidence.message is Likeness.DIFFERENT:
        return Outcome.OTHER_MESSAGE
    if evidence.stack and evidence.partner:
        by_pair = _by_conflict if left.fault.is_conflict else _by_use_and_free
        return by_pair(evidence, evidence.stack, evidence.partner)
    if evidence.message is Likeness.UNKNOWN:
        return _by_stack(evidence, evidence.stack) if evidence.stack else Outcome.TOO_LITTLE
    return _by_message(evidence) if evidence.message is Likeness.SAME else _by_similar_message(evidence)


def _by_test(evidence: Evidence) -> Outcome:
    if evidence.left.test != evidence.right.test:
        return Outcome.OTHER_TEST
    if evidence.message is not Likeness.SAME:
        has_output = evidence.left.message.wording.words and evidence.right.message.wording.words
        return Outcome.OTHER_MESSAGE if has_output or not evidence.left.test else Outcome.OTHER_EXPECTATION
    if not evidence.left.test:
        return Outcome.SAME_MESSAGE_AND_PLACE if evidence.place is Place.SAME_LINE else Outcome.TOO_LITTLE
    # Words that every expectation fails with leave only the line to tell them apart.
    places = (Place.SAME_LINE,) if evidence.worth is Worth.STOCK else (*_ONE_PLACE, Place.SAME_FILE)
    is_elsewhere = evidence.place not in (*places, Place.UNKNOWN) or (
        evidence.stack and not _top_agrees(evidence.stack)
    )
    return Outcome.OTHER_EXPECTATION if is_elsewhere else Outcome.SAME_TEST


def _by_cycle(evidence: Evidence) -> Outcome:
    left, right, (ours, theirs) = evidence.left, evidence.right, evidence.cycles
    if not left.cycle or not right.cycle:
        # The other may have been cut before it came round.
        cycle, steps = (left.cycle, right.route.steps) if left.cycle else (right.cycle, left.route.steps)
        inside = sum(step.label in cycle for step in steps)
        return Outcome.SIMILAR_CYCLE if inside > 1 and len(steps) - inside <= 1 else Outcome.OTHER_CYCLE
    shared, (smaller, larger) = len(ours & theirs), sorted((len(ours), len(theirs)))
    # Inlining removes members from a cycle, so one may be a part of the other.
    if shared >= 0.9 * smaller and (larger - shared <= 1 or shared >= SIMILAR_STACKS * larger):
        return Outcome.SAME_CYCLE
    return Outcome.SIMILAR_CYCLE if shared > 1 and shared >= SIMILAR_STACKS * smaller else Outcome.OTHER_CYCLE


def _by_conflict(evidence: Evidence, *sides: Alignment) -> Outcome:
    """Two agreeing tops are as good as one agreeing stack."""
    agreeing = [side for side in sides if _top_agrees(side)]
    if len(agreeing) < len(sides):
        is_certain = any(_by_stack(evidence, side).confidence == "known" for side in agreeing)
        return Outcome.ONE_SIDE if is_certain else Outcome.OTHER_TOP
    if not _tells_enough(*sides):
        return _by_stack(evidence, sides[0])
    # One queue or counter may be misused by several owners.
    return Outcome.OTHER_CALLERS if all(side.callers in _OTHER_CALLERS for side in sides) else Outcome.SAME_PAIR


def _by_use_and_free(evidence: Evidence, use: Alignment, free: Alignment) -> Outcome:
    # A wrapper that ends by calling `free` leaves no frame in an optimised build.
    if not _top_agrees(free) and not (free.top is Top.DEEPER and free.callers is Callers.AGREE):
        return Outcome.OTHER_FREE if _top_agrees(use) else Outcome.OTHER_TOP
    if not _top_agrees(use):
        return Outcome.SAME_FREE if _by_stack(evidence, free).confidence == "known" else Outcome.OTHER_TOP
    if not _tells_enough(use, free):
        return _by_stack(evidence, use)
    # The function that frees is often a wrapper, and then the mistake is its caller's.
    return Outcome.OTHER_FREE_CALLER if free.callers in _OTHER_CALLERS else Outcome.SAME_USE_AND_FREE


def _tells_enough(*sides: Alignment) -> bool:
    return any(side.is_distinctive and not side.is_hidden for side in sides)


def _top_agrees(side: Alignment) -> bool:
    return side.top in _AGREEING_TOPS or (side.top is Top.PERHAPS_INLINED and side.callers is Callers.AGREE)


def _by_stack(evidence: Evidence, stack: Alignment) -> Outcome:
    if stack.top is Top.DIFFERENT:
        return Outcome.OTHER_TOP
    if stack.top is Top.ONLY_HELPER:
        return Outcome.ONLY_HELPER
    if not stack.is_distinctive:
        return Outcome.TOO_LITTLE
    about_callers, about_top = _doubt_about_callers(evidence, stack), _doubt_about_top(evidence, stack)
    if about_callers and (about_top or stack.top is Top.PERHAPS_INLINED):
        return Outcome.ONLY_TOP if stack.top in (Top.SAME, Top.OTHER_STATEMENT) else Outcome.OTHER_TOP
    if doubt := about_callers or about_top:
        return doubt
    if evidence.left.fault is not evidence.right.fault:
        is_close = stack.top in _AGREEING_TOPS and stack.callers is Callers.AGREE
        return Outcome.OTHER_SYMPTOM if is_close else Outcome.PERHAPS_OTHER_SYMPTOM
    return Outcome.SAME_STACK if evidence.message is Likeness.UNKNOWN else Outcome.SAME_MESSAGE_AND_STACK


def _doubt_about_callers(evidence: Evidence, stack: Alignment) -> Outcome | None:
    left, right = evidence.left, evidence.right
    if stack.callers is Callers.UNKNOWN:
        return Outcome.ONE_FRAME
    if stack.callers is Callers.DIFFER:
        # A null pointer or a broken precondition is usually some caller's doing, and a leak always is.
        is_generic = evidence.worth is Worth.PRECONDITION or evidence.is_common_message
        blames_caller = is_generic or Fault.CRASH in (left.fault, right.fault) or left.fault is Fault.LEAK
        return Outcome.ONLY_TOP if blames_caller else Outcome.OTHER_CALLERS
    is_replaced = stack.callers is Callers.REPLACED and not (left.overruns_own_buffer or right.overruns_own_buffer)
    enough = _SIMILAR_LONG_STACKS if stack.depth >= DEPTH else SIMILAR_STACKS
    return Outcome.OTHER_CALLERS if is_replaced or stack.similarity < enough else None


def _doubt_about_top(evidence: Evidence, stack: Alignment) -> Outcome | None:
    if stack.top is Top.OTHER_STATEMENT:
        return Outcome.OTHER_STATEMENT
    if stack.top is Top.DEEPER or (stack.top is Top.PERHAPS_INLINED and evidence.message is Likeness.UNKNOWN):
        return Outcome.EXTRA_FRAMES
    return Outcome.HIDDEN_TOP if stack.is_hidden and not (stack.hides_alike and stack.shared >= _DEEP) else None


def _by_message(evidence: Evidence) -> Outcome:
    stack = evidence.stack
    by_stack = _by_stack(evidence, stack) if stack else None
    by_text = _by_text(evidence)
    if not stack or not by_stack:
        return by_text
    if by_stack.confidence == "known":
        return Outcome.COMMON_SYMPTOM if evidence.worth is Worth.SYMPTOM else by_stack
    if by_text.confidence != "known":
        return by_stack
    return _against_text(evidence, stack, by_stack) or by_text


def _against_text(evidence: Evidence, stack: Alignment, by_stack: Outcome) -> Outcome | None:
    """The text alone would do. Do the stacks speak against it?"""
    is_stock = evidence.worth is Worth.STOCK
    if stack.top in (Top.DIFFERENT, Top.ONLY_HELPER) and not stack.is_hidden:
        if evidence.place is Place.UNKNOWN or is_stock:
            return by_stack
        if stack.top is Top.ONLY_HELPER or evidence.place not in (Place.SAME_LINE, Place.SAME_FUNCTION):
            return Outcome.OTHER_ROUTE
    if evidence.left.fault is Fault.UNDEFINED:
        return None  # Undefined behaviour is its expression's fault, whoever calls.
    is_other_route = stack.callers is Callers.DIFFER or stack.similarity < SIMILAR_STACKS
    return Outcome.OTHER_ROUTE if is_other_route and (is_stock or stack.depth >= _DEEP) else None


def _by_text(evidence: Evidence) -> Outcome:
    """What the same message is worth without any stack."""
    left, right, place = evidence.left, evidence.right, evidence.place
    if evidence.worth.needs_stack:
        is_same_check = evidence.worth is Worth.SYMPTOM and place is Place.SAME_LINE
        return Outcome.COMMON_MESSAGE if is_same_check else Outcome.GENERIC_MESSAGE
    if place is Place.SAME_COLUMN and evidence.stack and evidence.stack.top is Top.SAME:
        place = Place.SAME_LINE  # One column of one function is one expression, whatever was added above it.
    outcome = _by_place(evidence.worth, place)
    if evidence.is_common_message and outcome.confidence:
        return Outcome.COMMON_MESSAGE if outcome.confidence == "known" else Outcome.GENERIC_MESSAGE
    if outcome.confidence != "known":
        return outcome
    if evidence.moved is Moved.VERY_FAR:
        return Outcome.OTHER_ERA
    # The same complaint about one opcode comes from every back end that lacks it.
    in_other_pass = place is not Place.SAME_LINE and left.stage and right.stage and left.stage != right.stage
    return Outcome.OTHER_PASS if in_other_pass else outcome


def _by_place(worth: Worth, place: Place) -> Outcome:
    """The less a message says, the closer its positions must be."""
    if place is Place.SAME_LINE or (worth is not Worth.STOCK and place in _ONE_PLACE):
        return Outcome.SAME_MESSAGE_AND_PLACE
    if worth is Worth.SPECIFIC:
        return Outcome.SAME_MESSAGE if place in (Place.UNKNOWN, Place.SAME_FILE) else Outcome.OTHER_PLACE
    if place in (Place.SAME_FUNCTION, Place.SAME_COLUMN) or (worth is Worth.TERSE and place is Place.SAME_FILE):
        return Outcome.OTHER_PLACE
    return Outcome.GENERIC_MESSAGE if place is Place.UNKNOWN else Outcome.OTHER_FILE


def _by_similar_message(evidence: Evidence) -> Outcome:
    by_stack = _by_stack(evidence, evidence.stack) if evidence.stack else None
    has_same_stack = by_stack is not None and by_stack.confidence == "known"
    if has_same_stack and (evidence.message is Likeness.SIMILAR or evidence.place is Place.SAME_LINE):
        return Outcome.REWORDED
    if has_same_stack:
        return Outcome.SIMILAR_MESSAGE
    if by_stack and not by_stack.confidence:
        return by_stack
    if evidence.worth not in (Worth.TERSE, Worth.SPECIFIC) and evidence.place is not Place.SAME_LINE:
        return Outcome.OTHER_MESSAGE
    is_sibling = evidence.message is Likeness.SIBLING and evidence.worth is Worth.SPECIFIC
    is_close = evidence.place in _ONE_PLACE or (is_sibling and evidence.place in (Place.UNKNOWN, Place.SAME_FILE))
    return Outcome.SIMILAR_MESSAGE if is_close else Outcome.OTHER_MESSAGE
