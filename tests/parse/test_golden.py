"""Each file in golden/ has its expected reading above its text. UPDATE_GOLDEN=1 rewrites the readings for review."""

import os

import pytest

from bot.parse import find_failures
from tests.parse.texts import GOLDEN, SEPARATOR, text_of

FRAMES_SHOWN = 8


def describe_frame(frame):
    place = f"{frame.file}:{frame.line}" if frame.line else frame.file
    parts = (frame.function or "?", place and f"at {place}", frame.module and f"in {frame.module}")
    return " ".join(filter(None, parts)) + " (inlined)" * frame.inlined


def describe(failure):
    yield f"{failure.tool} {failure.kind}, line {failure.line}" + f", {failure.count} times" * (failure.count > 1)
    for field in ("message", "test", "test_command", "command", "pass_name", "pattern"):
        if value := getattr(failure, field):
            yield f"  {field}: {value!r}"
    if failure.position:
        yield f"  position: {describe_frame(failure.position)}"
    for stack in failure.stacks:
        yield f"  {stack.role}: {len(stack.frames)} frames"
        yield from (f"    {describe_frame(frame)}" for frame in stack.frames[:FRAMES_SHOWN])


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_text_reads_as_recorded(path):
    text = text_of(path)
    reading = "\n".join(line for failure in find_failures(text) for line in describe(failure)) or "no failure"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_bytes(f"{reading}{SEPARATOR}{text}".encode())
    assert reading == path.read_bytes().decode().partition(SEPARATOR)[0]
