"""Builds failures from a short notation: a frame is `function`, `function @ file:line`, or `?` for no symbol."""

from bot.match import compare
from bot.model.classes import FrameRules
from bot.model.failure import Failure, Frame, Stack

RULES = FrameRules()
CAST = 'isa<To>(Val) && "cast<Ty>() argument of incompatible type!"'
SPECIFIC = '!tile.isSpilled() && "spilled tile reached the scheduler"'


def frame(text):
    """A trailing ` inlined` marks the frame as inlined."""
    function, _, place = text.removesuffix(" inlined").partition("@")
    file, _, line = place.strip().partition(":")
    name = None if function.strip() in ("?", "") else function.strip()
    return Frame(name, file or None, int(line) if line else None, inlined=text.endswith(" inlined"))


def stack(*frames, role="crash"):
    return Stack(role, tuple(map(frame, frames)))


def failure(tool, kind, message="", frames=(), at=None, **rest):
    return Failure(tool, kind, message, (stack(*frames),) if frames else (), frame(at) if at else None, **rest)


def assertion(message, *frames, at=None, **rest):
    return failure("assert", "assertion", message, frames, at, **rest)


def panic(message, *frames, at=None, **rest):
    return failure("rust", "panic", message, frames, at, **rest)


def segfault(*frames, **rest):
    return failure("llvm", "crash", "", frames, **rest)


def overflow(*frames, **rest):
    return failure("asan", "heap-buffer-overflow", "READ of size 4", frames, **rest)


def use_after_free(use, free=()):
    freed = (stack("operator delete(void*)", *free, role="freed"),) if free else ()
    return Failure("asan", "heap-use-after-free", "READ of size 8", (stack(*use), *freed))


def race(one, other=()):
    return Failure("tsan", "data-race", "", (stack(*one), *([stack(*other, role="other")] if other else ())))


def verdict(a, b):
    """The confidence, which must not depend on the order."""
    confidence = compare(a, b, RULES).confidence
    assert compare(b, a, RULES).confidence == confidence
    return confidence
