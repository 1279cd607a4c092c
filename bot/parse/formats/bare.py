"""A stack with no header above it. Its style says which tool printed it."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.stacks.frames import parse_frame
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import UNKNOWN

HEADER = re.compile(
    r"(?:frame )?# ?\d{1,4}+:?\s++(?:0x[0-9a-f]{4}|pc |[A-Za-z_(].*\) (?:at|from) )"
    r"|(?<![\w.])\d{1,3}+\s++[^\s:#]++\s++0x[0-9a-f]{16}+ \S|frame #\d|(?<![\w.])\d{1,3}+ ++0x[0-9a-f]{16}+ in "
)
TOOLS = {"llvm": "llvm", "gdb": "debugger", "lldb": "debugger", "android": "debugger", "systemd": "debugger"}
LLVM_HANDLER = re.compile(r"PrintStackTrace|RunSignalHandlers")
STOPPED_ON_PURPOSE = re.compile(
    r"Breakpoint \d|stop reason = (?:breakpoint|step|signal SIG(?:STOP|INT))|SIGINT|^Thread \d++ \("
)


def parse(cursor: LineCursor) -> Failure | None:
    first = parse_frame(cursor.line)
    if not first:
        return None
    if first.style == "columns" and not first.frame.function:
        return None
    stopped = any(STOPPED_ON_PURPOSE.search(line.strip()) for line in cursor.behind(5))
    frames = read_stack(cursor, first=cursor.line)
    if len(frames) < 2:
        return None
    is_llvm = any(LLVM_HANDLER.search(frame.function or "") for frame in frames[:3])
    tool = "llvm" if is_llvm and first.style not in ("gdb", "lldb") else TOOLS.get(first.style, "")
    if stopped and not any(re.search(r"abort|assert_|signal handler", frame.function or "") for frame in frames[:12]):
        tool = ""
    # With no tool it is no failure, but it may still be the stack of one nearby.
    return Failure(tool, UNKNOWN, stacks=crash_stack(frames))


FORMATS = (
    Format(
        (*(f"#{digit} 0x" for digit in range(10)), "#0  ", "# 0 ", "frame #0", "#00 pc ", "PrintStackTrace", " 0x0000"),
        HEADER,
        parse,
        interrupts=False,
    ),
)
