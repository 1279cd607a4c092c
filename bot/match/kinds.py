"""What went wrong, in terms that do not depend on the tool that noticed."""

from __future__ import annotations

from enum import Enum, auto

from bot.match.messages import Message, Worth
from bot.model.failure import Failure


class Fault(Enum):
    CRASH = auto()  # A signal or a bad access, with no diagnosis.
    ASSERTION = auto()  # The program itself gave up: an assertion, a panic, a fatal error.
    UNDEFINED = auto()
    FREED = auto()
    OVERFLOW = auto()
    UNINITIALIZED = auto()
    LEAK = auto()
    RACE = auto()
    DEADLOCK = auto()
    EXCEPTION = auto()
    TEST = auto()

    @property
    def is_conflict(self) -> bool:
        """Between two threads, which the report names in either order."""
        return self in (Fault.RACE, Fault.DEADLOCK)


# The first piece that a sanitizer's or Valgrind's diagnosis contains decides.
_DIAGNOSES = (
    (("thread-leak",), Fault.DEADLOCK),
    (("leak", " lost"), Fault.LEAK),
    (("race",), Fault.RACE),
    (("lock", "mutex"), Fault.DEADLOCK),
    (("use-after", "double-free"), Fault.FREED),
    (("buffer-", "container-overflow"), Fault.OVERFLOW),
    (("uninitiali",), Fault.UNINITIALIZED),
)
_DIAGNOSING_TOOLS = ("asan", "lsan", "msan", "tsan", "hwasan", "valgrind")
# What a build without the check, or without the sanitizer, shows as a plain crash.
_MAY_CRASH = frozenset((Fault.ASSERTION, Fault.UNDEFINED, Fault.FREED, Fault.OVERFLOW, Fault.UNINITIALIZED))


def fault_of(failure: Failure, message: Message) -> Fault:
    if not failure.is_crash:
        return Fault.TEST if failure.tool == "test" else Fault.EXCEPTION
    if failure.tool == "ubsan":
        return Fault.UNDEFINED
    if failure.tool in _DIAGNOSING_TOOLS or failure.kind == "data-race":
        said = f"{failure.kind} {failure.message[:100] if failure.tool == 'valgrind' else ''}".replace("block", "")
        diagnosed = next((fault for pieces, fault in _DIAGNOSES if any(piece in said for piece in pieces)), None)
        return diagnosed or (Fault.FREED if failure.stack("freed") else Fault.CRASH)
    return Fault.CRASH if message.worth is Worth.SILENT else Fault.ASSERTION


def can_be_one_bug(a: Fault, b: Fault) -> bool:
    """One bug may show as an assertion here, as an overflow under a sanitizer and as a segmentation fault there."""
    pair = {a, b}
    if Fault.CRASH in pair:
        return pair - {Fault.CRASH} <= _MAY_CRASH
    return a is b or (Fault.OVERFLOW in pair and pair <= {Fault.OVERFLOW, Fault.ASSERTION, Fault.UNDEFINED})
