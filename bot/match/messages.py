"""How much a message says about which bug it is, and whether two messages are the same one."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from bot.match.wording import Wording, knowledge, read_expectation, read_literal, read_wording
from bot.model.description import word_keys
from bot.model.failure import Failure, Frame
from bot.model.helper_frames import in_header
from bot.model.knowledge import Globs
from bot.model.names import words

_MAX_READ = 2_000
_MAX_WORDS = 40
# "Unknown type" or `i < size` is written in many places of one project. Four telling words rarely are.
_SPECIFIC_WORDS = 4
# Fewer would be a prefix such as "failed to", under which one statement passes on many errors.
_OPENING_WORDS = 4
# Their messages hold only sizes, addresses and signals.
_SILENT_TOOLS = ("asan", "lsan", "msan", "tsan", "hwasan", "valgrind", "debugger")
_CAST_TARGET = re.compile(r"\b(?:To|X) = (?:const )?(?:\w+::)*(\w+)")


class Worth(Enum):
    SILENT = auto()  # Only that the program died.
    PRECONDITION = auto()  # A helper's complaint about some caller.
    STOCK = auto()  # Standard words for a slip at the place named.
    TERSE = auto()  # The project's own words, but few.
    SPECIFIC = auto()

    @property
    def needs_stack(self) -> bool:
        """Neither its words nor its position say which bug it is."""
        return self in (Worth.SILENT, Worth.PRECONDITION)


class Likeness(Enum):
    SAME = auto()
    SIMILAR = auto()  # Reworded, or with a few words more.
    SIBLING = auto()  # Another word in one place: a value, or the check next to it.
    DIFFERENT = auto()
    UNKNOWN = auto()  # At least one is silent.


@dataclass(frozen=True, slots=True)
class Message:
    worth: Worth
    wording: Wording = Wording()  # noqa: RUF009 (it is frozen)
    is_shared: bool = False  # It is in a header or a library, and so speaks for many callers.
    words: frozenset[int] = frozenset()  # All of them, with the values that `wording` masks.


def read_message(failure: Failure) -> Message:
    text = failure.message[:_MAX_READ].strip()
    message = _graded(failure, text)
    if message.worth is Worth.SILENT:
        return message
    return replace(message, words=word_keys("message", re.findall(r"\w+", text)[:_MAX_WORDS]))


def _graded(failure: Failure, text: str) -> Message:
    plain = " ".join(text.lower().split())
    if failure.tool == "test" and failure.is_crash:
        return Message(Worth.SILENT)
    if failure.tool == "test":
        return Message(Worth.STOCK if plain in _globs("stock") else Worth.TERSE, read_expectation(text))
    is_source = failure.kind == "assertion"
    if not text or failure.tool in _SILENT_TOOLS or (plain in _globs("silent") and not is_source):
        return Message(Worth.SILENT)
    wording = read_literal(text) if failure.kind == "unreachable" else read_wording(text, is_source=is_source)
    if failure.tool == "ubsan":
        return Message(Worth.STOCK, Wording(words=wording.words[:3]))  # GCC and Clang word the rest differently.
    function = failure.position.function if failure.position else None
    if plain in _globs("preconditions"):
        # Two casts in one function are told apart by what they cast to.
        target = _CAST_TARGET.search((function or "")[:_MAX_READ])
        return Message(Worth.PRECONDITION, replace(wording, subjects=(target[1],)) if target else wording)
    telling = _telling_words(wording)
    if plain in _globs("stock") or not (telling or function):
        return Message(Worth.STOCK, wording)
    worth = Worth.SPECIFIC if telling >= _SPECIFIC_WORDS else Worth.TERSE
    return Message(worth, wording, _is_in_shared_header(failure.position))


def _is_in_shared_header(position: Frame | None) -> bool:
    """What a header asserts, it asserts for everyone who includes it."""
    return position is not None and in_header(position) and (position.file or "") not in _globs("included_sources")


def likeness(left: Message, right: Message) -> Likeness:
    if Worth.SILENT in (left.worth, right.worth):
        return Likeness.UNKNOWN
    a, b = left.wording, right.wording
    if a.subjects and b.subjects and a.subjects != b.subjects:
        return Likeness.DIFFERENT
    if a.condition and b.condition:
        return _likeness_of_assertions(a, b)
    # A newer runtime explains what an older one only named.
    enough = 1 if left.worth is right.worth is Worth.STOCK else _SPECIFIC_WORDS + 1
    if a.condition == b.condition and _same_or_cut(a.words, b.words, enough):
        return Likeness.SAME if a.details == b.details or not (a.details and b.details) else Likeness.SIBLING
    return _likeness_of_words((*a.condition, *a.words), (*b.condition, *b.words))


def fill_one_template(left: Message, right: Message) -> bool:
    """For two messages from one statement: where they open alike, the plain words that differ were filled in."""
    a, b = left.wording, right.wording
    is_prose = left.worth is right.worth is Worth.SPECIFIC and a.condition == b.condition
    opens_alike = a.words[:_OPENING_WORDS] == b.words[:_OPENING_WORDS]
    return is_prose and opens_alike and (a.subjects, a.details) == (b.subjects, b.details)


def _likeness_of_assertions(a: Wording, b: Wording) -> Likeness:
    """Over the years either half gets reworded: a variable is renamed, or an explanation is added."""
    same_words = _same_or_cut(a.words, b.words, _SPECIFIC_WORDS + 1)
    if a.condition == b.condition:
        is_telling = _telling_words(Wording(a.condition)) >= _SPECIFIC_WORDS
        if same_words or (is_telling and not (a.words and b.words)):
            return Likeness.SAME
        return Likeness.SIMILAR if is_telling else _likeness_of_words(a.words, b.words)
    return Likeness.SIMILAR if same_words and _telling_words(Wording(words=a.words)) >= 3 else Likeness.DIFFERENT


def _same_or_cut(a: tuple[str, ...], b: tuple[str, ...], enough: int) -> bool:
    shared = min(len(a), len(b))
    return a == b or (shared >= enough and a[:shared] == b[:shared])


def _likeness_of_words(a: tuple[str, ...], b: tuple[str, ...]) -> Likeness:
    """They must share three words in four, and more than a stock phrase."""
    shared, (fewer, more) = len(set(a) & set(b)), sorted((len(set(a)), len(set(b))))
    if shared < max(3, 0.75 * more):
        return Likeness.DIFFERENT
    return Likeness.SIMILAR if shared == fewer else Likeness.SIBLING


def _telling_words(wording: Wording) -> int:
    said = {word for token in (*wording.condition, *wording.details) for word in words(token)} | set(wording.words)
    return len(said.difference(knowledge()["masking"]["filler"])) + 2 * len(wording.subjects)


@cache
def _globs(name: str) -> Globs:
    return Globs(knowledge()[name])
