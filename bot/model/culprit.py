"""Names the function that a maintainer would put in an issue's title."""

from __future__ import annotations

from bot.model.classes import FrameClass, FrameRules, classify, classify_position
from bot.model.failure import Failure, Frame, Stack
from bot.model.names import file_name, name_parts, short_name
from bot.model.recursion import cycle

_MAX_HEADLINE = 110
# Under more frames without symbols than this, the first name is only the way into a library.
_MAX_HIDDEN = 12
# Their kinds are the names that people search for; their messages hold only sizes and addresses.
_KNOWN_BY_KIND = ("asan", "lsan", "msan", "tsan", "hwasan")


def own_frames(stack: Stack, rules: FrameRules) -> tuple[Frame, ...]:
    classes = classify(stack, rules)
    return tuple(frame for frame, kind in zip(stack.frames, classes, strict=True) if kind is FrameClass.OWN)


def own_position(failure: Failure, rules: FrameRules) -> Frame | None:
    """The place that the message names, unless that is a container, a cast or a helper for reporting bugs."""
    position = failure.position
    return position if position and classify_position(position, rules) is FrameClass.OWN else None


def position_is_missing(failure: Failure) -> bool:
    """The message names a function that the stack does not show."""
    if not failure.position or not failure.position.function:
        return False
    leaf, frames = name_parts(failure.position.function)[-1], failure.stacks[0].frames if failure.stacks else ()
    return all(name_parts(frame.function or "")[-1] != leaf for frame in frames)


def culprit_frame(failure: Failure, rules: FrameRules) -> Frame | None:
    """The first own frame, or the place that the message names where the stack does not show it."""
    position = own_position(failure, rules)
    faulting = own_frames(failure.stacks[0], rules) if failure.stacks else ()
    if position and position_is_missing(failure):
        return position
    if faulting and _hidden_above(failure.stacks[0], faulting[0]) > _MAX_HIDDEN:
        return position
    if recursing := _first_in_recursion(failure, faulting):
        return recursing
    others = (frame for stack in failure.stacks[1:] if stack.role != "thread" for frame in own_frames(stack, rules))
    return faulting[0] if faulting else position or next(others, None)


def culprit(failure: Failure, rules: FrameRules) -> str | None:
    frame = culprit_frame(failure, rules)
    return short_name(frame.function) if frame and frame.function else None


def title(failure: Failure, rules: FrameRules) -> str:
    """One plain line: what happened, and where."""
    headline, frame = _headline(failure), culprit_frame(failure, rules)
    place = None
    if failure.tool == "test" and failure.test:
        place = failure.test
    elif frame:
        place = short_name(frame.function) if frame.function else file_name(frame.file or "")
    place = _one_line(place or failure.test or failure.pass_name or "")
    return f"{headline} in {place}" if place and f"in {place}" not in headline else headline


def _hidden_above(stack: Stack, frame: Frame) -> int:
    return sum(not above.function for above in stack.frames[: stack.frames.index(frame)])


def _first_in_recursion(failure: Failure, own: tuple[Frame, ...]) -> Frame | None:
    """Whichever function happened to need the last bytes of the stack is innocent."""
    members = cycle(failure, own)
    return next((frame for frame in own if short_name(frame.function or "") in members), None)


def _headline(failure: Failure) -> str:
    message = _one_line(failure.message)
    if failure.tool in _KNOWN_BY_KIND or not message:
        return _one_line(failure.kind) or "failure"
    if failure.tool == "gcc":
        return f"internal compiler error{'' if message.startswith('in ') else ':'} {message}"
    if failure.kind != "assertion":
        return message
    return f"Assertion `{message}` failed" if failure.tool == "assert" else f"Check failed: {message}"


def _one_line(text: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text[: 4 * _MAX_HEADLINE].split())))
    return line if len(line) <= _MAX_HEADLINE else line[: _MAX_HEADLINE - 1].rstrip() + "…"
