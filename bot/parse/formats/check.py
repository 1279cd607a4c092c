"""`CHECK` macros: glog and its descendants, Chromium, V8, TVM, XLA and PyTorch."""

from __future__ import annotations

import re

from bot.model.failure import Failure, Frame
from bot.parse.frames import describe, parse_frame
from bot.parse.passage import Format, LineCursor
from bot.parse.positions import first_position, last_position
from bot.parse.stacks import capped, crash_stack, read_stack

CHECK = re.compile(
    r"(?:(?:Debug c|C)heck failed|[DQP]?CHECK failed|(?:CSA_D?CHECK|RAW_CHECK) failed): ?(?P<message>\S.*)"
)
FATAL_LOG = re.compile(
    r"\d: F (?=[\w./-]++:\d++\] )|"
    r"(?<!\w)F\d{4,8}+ [\d:. ]{8,60}+(?=[\w./-]++:\d++\] )|:FATAL:(?=[\w./-]++[(:]\d++\)?\] )"
)
V8 = re.compile(r"Fatal error in (?P<file>[^,]{0,400}+), line (?P<line>\d{1,9}+)")
TORCH = re.compile(
    r' ?INTERNAL ASSERT FAILED at "?(?P<file>[^",]{1,400}?)"?:(?P<line>\d{1,9}+),?'
    r"(?: please report a bug to PyTorch\.)?"
)
RAISED = re.compile(
    r"(?:\[enforce fail at |RET_CHECK failure \()(?P<file>[^\s:]++):(?P<line>\d{1,9}+)[\])] (?P<message>.*)"
)
NODE = re.compile(r"FATAL ERROR: (?P<message>\S.*)")
EXCEPTION_NAME = re.compile(r"(?:Error|Exception|what\(\)): +")
# TVM prints its native stack as Python would: above the message, the faulting call last.
REVERSED_FRAME = re.compile(r"\s*+(?P<number>\d{1,4}+): (?P<function>\S.*)")
REVERSED_PLACE = re.compile(r"\s*+at (?P<place>\S++)$")
FILE_LINE = re.compile(r'\s*+File "(?P<file>[^"]++)", line (?P<line>\d{1,9}+)$')


def _failure(passage: LineCursor, message: str, position: Frame | None, kind: str = "assertion") -> Failure:
    return Failure("check", kind, message.strip(), crash_stack(read_stack(passage)), position)


def parse_check(passage: LineCursor) -> Failure | None:
    message = passage.header["message"]
    position = last_position(passage.head)
    if position and len(passage.head) - position.end < 80:
        passage.begin_at(position.start)
        return _failure(passage, message, position.frame())
    place, frames = _stack_above(passage)
    stacks = crash_stack(frames or read_stack(passage))
    # Linters and CI systems say "Check failed" too, in words.
    if not (place or stacks or re.search(r"[=<>!(_]|\w\.\w|[a-z][A-Z]|^false", message[:200])):
        return None
    return Failure("check", "assertion", message, stacks, place)


def _stack_above(passage: LineCursor) -> tuple[Frame | None, tuple[Frame, ...]]:
    position, place = None, None
    frames: list[Frame] = []
    missed = 0
    for line in passage.behind(400, through=True):
        if not frames and not position and (found := FILE_LINE.match(line)):
            position = Frame(file=found["file"], line=int(found["line"]))
        elif found := REVERSED_PLACE.match(line):
            place = found["place"]
        elif (found := REVERSED_FRAME.match(line)) and int(found["number"]) == len(frames):
            frames.append(describe(f"{found['function']} {place or ''}".strip()))
            place = None
        elif frames or (missed := missed + 1) > (6 if "Error" in passage.head else 1):
            break
        else:
            continue
        passage.keep()
    return position, capped(passage, frames)


def parse_fatal_log(passage: LineCursor) -> Failure | None:
    position = first_position(passage.header.string[passage.header.end() :])
    message = passage.line.partition("] ")[2]
    if not position or parse_frame(message):
        return None
    return _failure(passage, message, position.frame(), "fatal-error")


def parse_v8(passage: LineCursor) -> Failure | None:
    header = passage.header
    lines = (line.lstrip("# ") for line in passage.ahead(4, through=True))
    message = next((line for line in lines if line and not line.startswith("last system error")), None)
    if message is None:
        return None
    passage.keep()
    position = Frame(file=header["file"], line=int(header["line"])) if header["file"] else None
    check = CHECK.search(message)
    stacks = crash_stack(read_stack(passage, 12))
    return Failure(
        "check", "assertion" if check else "fatal-error", check["message"] if check else message, stacks, position
    )


def parse_node(passage: LineCursor) -> Failure | None:
    """Any program may print these words, so only a stack below them makes them a crash."""
    failure = _failure(passage, passage.header["message"], None, "fatal-error")
    return failure if failure.stacks else None


def parse_torch(passage: LineCursor) -> Failure:
    header = passage.header
    names = list(EXCEPTION_NAME.finditer(passage.head))
    start = names[-1].end() if names else 0
    message = f"{passage.head[start:].strip()} INTERNAL ASSERT FAILED {header.string[header.end() :].strip()}"
    passage.begin_at(start)
    return _failure(passage, message, Frame(file=header["file"], line=int(header["line"])))


def parse_raised(passage: LineCursor) -> Failure:
    header = passage.header
    return _failure(passage, header["message"], Frame(file=header["file"], line=int(header["line"])))


FORMATS = (
    Format(("FATAL ERROR: ",), NODE, parse_node),
    Format(("heck failed:", "CHECK failed:"), CHECK, parse_check),
    Format(
        (
            *(f"F{month:02}" for month in range(1, 13)),
            "F202",
            "F203",
            ":FATAL:",
            *(f"{digit}: F " for digit in range(10)),
        ),
        FATAL_LOG,
        parse_fatal_log,
    ),
    Format(("Fatal error in ",), V8, parse_v8),
    Format(("INTERNAL ASSERT FAILED",), TORCH, parse_torch),
    Format(("enforce fail at ", "RET_CHECK failure"), RAISED, parse_raised),
)
