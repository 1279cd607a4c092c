"""A stack with no line above it that says what happened. Its style or its frames may show that it is a crash's."""

from __future__ import annotations

from collections.abc import Sequence

from bot.model.failure import Failure, Frame
from bot.model.helper_frames import is_signal_handler
from bot.parse.clean.line_cursor import Format, LineCursor, Rank
from bot.parse.patterns import regex
from bot.parse.stacks.frames import parse_frame
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import FATAL_SIGNAL, UNKNOWN, signal_kind

FIRST_FRAME = regex(
    r"(?:frame )?# ?\d{1,4}+:?\s++(?:0x[0-9a-f]{4}|pc |[A-Za-z_(].*\) (?:at|from) )"
    r"|(?<![\w.])\d{1,3}+\s++[^\s:#]++\s++0x[0-9a-f]{16}+ \S|frame #\d|(?<![\w.])\d{1,3}+ ++0x[0-9a-f]{16}+ in "
    r"|(?<!\S)[^\s(]{1,300}+\([\w.]*+\+0x[0-9a-f]++\) ?\[0x"
)
HEADING = regex(r"(?i)(?:back ?trace|stack ?trace|call ?stack|call trace)(?: \(most recent call \w++\))?\W{0,8}$")
TOOLS = {"llvm": "llvm", "gdb": "debugger", "lldb": "debugger", "android": "debugger", "systemd": "debugger"}
LLVM_HANDLER = regex(r"(?:llvm::sys::|llvm3sys\d++)(?:PrintStackTrace|RunSignalHandlers)")
DYING = regex(r"(?:__GI_)?abort$|assert_(?:fail|rtn)|signal handler|_sigtramp|__restore_rt|KiUserExceptionDisp")
WAITING = regex(
    r"cond_(?:timed|clock)?wait|futex|epoll_p?wait|^_*+(?:GI_+|libc_)?p?(?:poll|select|accept4?|pause)$|nanosleep"
    r"|sem_(?:timed)?wait|waitpid|wait4|sigwait|lll_lock_wait|pthread_\w*join|mach_msg|psynch_|kevent|workq_kernreturn"
    r"|WaitFor(?:Single|Multiple|Alert)"
)
STOPPED_ON_PURPOSE = regex(
    r"Breakpoint \d|stop reason = (?:breakpoint|step|signal SIG(?:STOP|INT))|SIGINT|^Thread \d++ \("
)


def is_waiting(frames: Sequence[Frame]) -> bool:
    """A dump of all threads has many that only sleep."""
    names = [frame.function[:80] for frame in frames[:6] if frame.function]
    return any(map(WAITING.search, names[:2])) and not _is_dying(frames)


def tool_of(frames: Sequence[Frame], default: str = "debugger") -> str:
    return "llvm" if any(LLVM_HANDLER.search(frame.function or "") for frame in frames[:3]) else default


def _is_dying(frames: Sequence[Frame]) -> bool:
    names = [frame.function[:200] for frame in frames[:12] if frame.function]
    return any(map(DYING.search, names)) or any(map(is_signal_handler, names[:3]))


def parse_frames(cursor: LineCursor) -> Failure | None:
    first = parse_frame(cursor.line)
    if not first or (first.style == "columns" and not first.frame.function):
        return None
    stopped = any(STOPPED_ON_PURPOSE.search(line.strip()) for line in cursor.behind(5))
    frames = read_stack(cursor, first=cursor.line)
    tool = TOOLS.get(first.style, "") if len(frames) > 1 and not stopped else ""
    return _failure(cursor, frames, tool) if len(frames) > 1 or first.frame.function else None


def parse_heading(cursor: LineCursor) -> Failure | None:
    """For frames that have no anchor of their own."""
    first = next((line for line in cursor.ahead(2) if not line.startswith("```")), "")
    frames = () if FIRST_FRAME.search(first) else read_stack(cursor, 3)
    return _failure(cursor, frames, "") if len(frames) > 1 else None


def _failure(cursor: LineCursor, frames: tuple[Frame, ...], tool: str) -> Failure | None:
    """With no tool it is no failure, but it may still be the stack of one nearby."""
    if is_waiting(frames):
        return None
    if not tool and (below := next(filter(None, map(FATAL_SIGNAL.search, cursor.ahead(2))), None)):
        cursor.keep()  # Some handlers name the signal last.
        return Failure(tool_of(frames), signal_kind(below[0]), below[0], crash_stack(frames))
    tool = tool_of(frames, tool or ("debugger" if _is_dying(frames) else "")) if len(frames) > 1 else ""
    return Failure(tool, UNKNOWN, stacks=crash_stack(frames))


FRAME_ANCHORS = (
    *(f"#{digit} 0x" for digit in range(10)),
    *("#0  ", "# 0 ", "frame #0", "#00 pc ", "#00  pc ", "PrintStackTrace", " 0x0000", ")[0x", ") [0x"),
)
HEADING_ANCHORS = tuple(
    f"{word}{end}" for word in ("ktrace", "k trace", "l trace", "l stack", "lstack") for end in (":", "\n", " (most")
)

FORMATS = (
    Format(FRAME_ANCHORS, FIRST_FRAME, parse_frames, interrupts=False, rank=Rank.STACK),
    Format(HEADING_ANCHORS, HEADING, parse_heading, interrupts=False, any_case=True, rank=Rank.STACK),
)
