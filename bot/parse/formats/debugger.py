"""A fatal signal as gdb, lldb or a crash report of macOS shows it."""

from __future__ import annotations

from dataclasses import replace

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.frames import describe, parse_frame
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import signal_kind

_FATAL = r"SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP|SYS)"
GDB = regex(
    rf'(?:Program|Thread (?P<thread>[\d.]++)(?: "[^"]{{0,80}}+")?)'
    rf" (?:received|terminated with) signal (?P<signal>(?:{_FATAL}|\d++), [\w /]++)"
)
GDB_THREAD = regex(r"\s*+Thread ([\d.]++) \(")
GDB_STOP = regex(r"\s*+(?:0x[0-9a-f]++ in )?(\S.* \(.*\) (?:at \S++|from \S++))$")
LLDB = regex(
    rf"(?:\* )?thread #\d++[,:].{{0,300}}?stop reason = "
    rf"(?P<signal>(?:EXC_|signal {_FATAL}|hit program assert|Exception 0x).*)"
)
MACOS = regex(r"Exception Type: ++(?P<signal>EXC_.*)|Thread \d++ Crashed:")
REASON = "Application Specific Information:"
THROWN = regex(r"Application Specific Backtrace 1:|Last Exception Backtrace:")
NO_REASON = regex(r"abort\(\) called|dyld|Performing @|objc_msgSend|={8}")
SESSION = 30  # Lines of commands and source between a stop and its backtrace.


def _failure(signal: str, frames: tuple[Frame, ...]) -> Failure:
    return Failure("debugger", signal_kind(signal), signal.strip(), crash_stack(frames))


def parse_gdb(cursor: LineCursor) -> Failure:
    stop = next(filter(None, map(GDB_STOP.match, cursor.ahead(2))), None)
    frames: tuple[Frame, ...] = ()
    if stop and not parse_frame(stop.string):
        cursor.keep()
        frames = (describe(stop[1], "gdb"),)
    # Loading a core prints the top frame, and the backtrace comes after that.
    for _ in range(2):
        if len(frames) < 2:
            _skip_other_threads(cursor, cursor.header["thread"] or "1")
            frames = read_stack(cursor, SESSION) or frames
    return _failure(cursor.header["signal"], frames)


def _skip_other_threads(cursor: LineCursor, faulting: str) -> None:
    """`thread apply all bt` starts with the newest thread, not with the one that crashed."""
    first = next((line for line in cursor.ahead(SESSION) if parse_frame(line) or GDB_THREAD.match(line)), "")
    if not GDB_THREAD.match(first):
        return
    for line in cursor.ahead(2_000):
        if (thread := GDB_THREAD.match(line)) and thread[1] == faulting:
            cursor.keep(skipped=False)
            return


def parse_lldb(cursor: LineCursor) -> Failure:
    frames = read_stack(cursor, 3)
    # `bt` prints the stop reason again, this time above the whole stack.
    if len(frames) < 2 and any(cursor.at_boundary for _ in cursor.ahead(SESSION, through=True)):
        again = next(line for line in cursor.ahead(SESSION, through=True) if cursor.at_boundary)
        if LLDB.search(again):
            cursor.keep()
    if len(frames) < 2:
        frames = read_stack(cursor, SESSION) or frames
    return _failure(cursor.header["signal"], frames)


def parse_macos(cursor: LineCursor) -> Failure | None:
    signal = cursor.header["signal"]
    if not signal:
        frames = read_stack(cursor, 2)
        return _failure("", frames) if frames else None
    reason, frames, below_heading = "", (), False
    thrown: tuple[Frame, ...] = ()
    for line in cursor.ahead(2_000, through=True):
        if found := MACOS.search(line):
            if not found["signal"]:
                cursor.keep(skipped=False)
                frames = read_stack(cursor, 2)
            break
        if THROWN.search(line):  # The crashed thread then shows only the way to abort().
            cursor.keep(skipped=False)
            thrown, below_heading = read_stack(cursor, 1), False
        elif REASON in line:
            cursor.keep(skipped=False)
            below_heading = True
        elif below_heading and not reason:
            # An assertion there is a report of its own, which this one then joins.
            below_heading = (not cursor.at_boundary or "malloc: " in line) and not line.endswith(":")
            if below_heading and not NO_REASON.match(line.strip()):
                cursor.keep()
                reason = line.strip()
    failure = _failure(signal, thrown or frames)
    return replace(failure, message=f"{failure.message}: {reason}") if reason else failure


FORMATS = (
    Format(("received signal ", "terminated with signal "), GDB, parse_gdb),
    Format(("stop reason = ",), LLDB, parse_lldb),
    Format(("Exception Type: ", " Crashed:"), MACOS, parse_macos),
)
