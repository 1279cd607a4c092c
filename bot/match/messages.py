"""How much a message says about which bug it is, and whether two messages are the same one."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from bot.match.wording import Wording, knowledge, read_wording
from bot.model.failure import Failure
from bot.model.knowledge import Globs
from bot.model.names import words

_MAX_READ = 2_000
# "Unknown type" or `i < size` is written in many places of one project. Four telling words rarely are.
_SPECIFIC_WORDS = 4
# Their messages hold only sizes, addresses and signals.
_SILENT_TOOLS = ("asan", "lsan", "msan", "tsan", "hwasan", "valgrind", "debugger")
_CAST_TARGET = re.compile(r"\b(?:To|X) = (?:const )?(?:\w+::)*(\w+)")
_TEST_VALUES = re.compile(r"(?:Which is|Actual|actual|with expansion):[^\n]*")


class Worth(Enum):
    SILENT = auto()  # Only that the program died.
    SYMPTOM = auto()  # A checker's complaint, with the same stack for every bug.
    PRECONDITION = auto()  # A helper's complaint about some caller.
    STOCK = auto()  # Standard words for a slip at the place named.
    TERSE = auto()  # The project's own words, but few.
    SPECIFIC = auto()

    @property
    def needs_stack(self) -> bool:
        """Neither its words nor its position say which bug it is."""
        return self in (Worth.SILENT, Worth.SYMPTOM, Worth.PRECONDITION)


class Likeness(Enum):
    SAME = auto()
    SIMILAR = auto()  # A few words differ.
    SIBLING = auto()  # The same words about another variant or type.
    DIFFERENT = auto()
    UNKNOWN = auto()  # At least one is silent.


@dataclass(frozen=True, slots=True)
class Message:
    worth: Worth
    wording: Wording = Wording()  # noqa: RUF009 (it is frozen)


def read_message(failure: Failure) -> Message:
    text = failure.message[:_MAX_READ].strip()
    if failure.tool == "test":
        return Message(Worth.TERSE, read_wording(_TEST_VALUES.sub("", text), is_source=False, is_literal=False))
    listed = _listed_worth(" ".join(text.lower().split()))
    is_assertion = failure.tool == "assert"
    if not text or failure.tool in _SILENT_TOOLS or (listed is Worth.SILENT and not is_assertion):
        return Message(Worth.SILENT)
    wording = read_wording(text, is_source=is_assertion, is_literal=is_assertion or failure.kind == "unreachable")
    if failure.tool == "ubsan":
        return Message(Worth.STOCK, Wording(words=wording.words[:3]))  # GCC and Clang word the rest differently.
    if listed is Worth.PRECONDITION or listed is Worth.SYMPTOM:
        # Two casts in one function are told apart by what they cast to.
        target = _CAST_TARGET.search((failure.position and failure.position.function) or "")
        return Message(listed, replace(wording, subjects=(target[1],)) if target else wording)
    telling = _telling_words(wording)
    if listed is Worth.STOCK or (not telling and not (failure.position and failure.position.function)):
        return Message(Worth.STOCK, wording)
    return Message(Worth.SPECIFIC if telling >= _SPECIFIC_WORDS else Worth.TERSE, wording)


def likeness(left: Message, right: Message) -> Likeness:
    if Worth.SILENT in (left.worth, right.worth):
        return Likeness.UNKNOWN
    a, b = left.wording, right.wording
    if a.subjects and b.subjects and a.subjects != b.subjects:
        return Likeness.DIFFERENT
    if a.condition and b.condition:
        return _likeness_of_assertions(a, b)
    if a.condition == b.condition and _same_or_cut(a.words, b.words):
        return Likeness.SAME if a.details == b.details or not (a.details and b.details) else Likeness.SIBLING
    return (
        Likeness.SIMILAR if _mostly_shared((*a.condition, *a.words), (*b.condition, *b.words)) else Likeness.DIFFERENT
    )


def _likeness_of_assertions(a: Wording, b: Wording) -> Likeness:
    """Over the years either half gets reworded: a variable is renamed, or an explanation is added."""
    same_words = _same_or_cut(a.words, b.words)
    if a.condition == b.condition:
        is_telling = _telling_words(Wording(a.condition)) >= _SPECIFIC_WORDS
        if same_words or (is_telling and not (a.words and b.words)):
            return Likeness.SAME
        return Likeness.SIMILAR if is_telling or _mostly_shared(a.words, b.words) else Likeness.DIFFERENT
    return Likeness.SIMILAR if same_words and _telling_words(Wording(words=a.words)) >= 3 else Likeness.DIFFERENT


def _same_or_cut(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    shared = min(len(a), len(b))
    return a == b or (shared > _SPECIFIC_WORDS and a[:shared] == b[:shared])


def _mostly_shared(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Three words in four, and more than a stock phrase."""
    shared = len(set(a) & set(b))
    return shared >= 3 and shared >= 0.75 * max(len(set(a)), len(set(b)))


def _telling_words(wording: Wording) -> int:
    said = {word for token in (*wording.condition, *wording.details) for word in words(token)} | set(wording.words)
    return len(said.difference(knowledge()["masking"]["filler"])) + 2 * len(wording.subjects)


@cache
def _lists() -> dict[Worth, Globs]:
    names = {
        Worth.SILENT: "silent",
        Worth.SYMPTOM: "symptoms",
        Worth.PRECONDITION: "preconditions",
        Worth.STOCK: "stock",
    }
    return {worth: Globs(knowledge()[name]) for worth, name in names.items()}


def _listed_worth(text: str) -> Worth | None:
    return next((worth for worth, globs in _lists().items() if text in globs), None)
