"""Every conclusion that a comparison can reach: its confidence, and the reason that a maintainer reads."""

from __future__ import annotations

from enum import Enum
from typing import Literal

Confidence = Literal["known", "related"]


class Outcome(Enum):
    SAME_MESSAGE = "known", "The same distinctive message."
    SAME_MESSAGE_AND_PLACE = "known", "The same message from the same place in the source."
    SAME_MESSAGE_AND_STACK = "known", "The same message, reached through the same functions."
    REWORDED = "known", "Nearly the same message, reached through the same functions."
    SAME_STACK = "known", "The same fault in the same functions."
    OTHER_SYMPTOM = "known", "The same functions fail, although this build reports it differently."
    SAME_USE_AND_FREE = "known", "The memory is used and freed by the same functions."
    SAME_PAIR = "known", "The same two functions conflict."
    SAME_CYCLE = "known", "The same functions recurse without end."
    SAME_TEST = "known", "The same test fails in the same way."

    ONE_FRAME = "related", "The top frame agrees, but there are no callers to compare."
    OTHER_CALLERS = "related", "It fails in the same function, but its callers differ."
    OTHER_STATEMENT = "related", "It fails in the same function, but at another statement."
    EXTRA_FRAMES = "related", "The callers agree, but one stack fails a call or two deeper."
    HIDDEN_TOP = "related", "The named frames agree, but the topmost have no symbols."
    PERHAPS_OTHER_SYMPTOM = "related", "The same function fails, but in a different way."
    OTHER_ROUTE = "related", "The same message, but reached by another route."
    OTHER_PLACE = "related", "The same message, but from another place in the source."
    OTHER_ERA = "related", "The same message, but its line has moved so far that the versions may be years apart."
    OTHER_PASS = "related", "The same message, but in another pass."
    COMMON_MESSAGE = "related", "The same message, but several different bugs are known to show it."
    COMMON_SYMPTOM = "related", "The same message and stack, but every bug of this sort shows those."
    SIMILAR_MESSAGE = "related", "A similar message from the same code."
    SAME_FREE = "related", "The memory is freed by the same functions, but used elsewhere."
    OTHER_FREE_CALLER = "related", "The same functions use and free the memory, but another caller asked to free it."
    ONE_SIDE = "related", "One side of the conflict agrees, but the other differs."
    SIMILAR_CYCLE = "related", "The two recursions share only some of their functions."
    AMBIGUOUS = "related", "What this report shows fits more than one known bug."
    OTHER_EXPECTATION = "related", "The same test fails, but perhaps at another expectation."

    OTHER_FAULT = None, "These are different kinds of failure."
    OTHER_MESSAGE = None, "The messages differ."
    OTHER_TOP = None, "They fail in different functions."
    ONLY_TOP = None, "They share only their top frame, and the fault is likely a caller's."
    ONLY_HELPER = None, "They share only a helper, and its callers differ."
    OTHER_FILE = None, "The messages come from different places in the source."
    OTHER_FREE = None, "The memory is freed by different functions."
    OTHER_CYCLE = None, "They do not recurse through the same functions."
    OTHER_TEST = None, "Different tests fail."
    GENERIC_MESSAGE = None, "Many bugs share this message, and there are no callers to compare."
    TOO_LITTLE = None, "There is too little to compare: no symbols, or only shared library code."

    def __init__(self, confidence: Confidence | None, why: str) -> None:
        self.confidence: Confidence | None = confidence
        self.why = why
