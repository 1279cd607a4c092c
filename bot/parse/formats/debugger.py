"""A fatal signal as gdb, lldb, macOS, Android or a program's own crash handler shows it."""

from __future__ import annotations

import re

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.stacks.frames import describe, parse_frame
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import signal_kind

_FATAL = r"SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP|SYS)"
GDB = re.compile(
    rf'(?:Program|Thread (?P<thread>[\d.]++)(?: "[^"]{{0,80}}+")?)'
    rf" (?:received|terminated with) signal (?P<signal>(?:{_FATAL}|\d++), [\w /]++)"
)
GDB_THREAD = re.compile(r"\s*+Thread ([\d.]++) \(")
GDB_STOP = re.compile(r"\s*+(?:0x[0-9a-f]++ in )?(\S.* \(.*\) (?:at \S++|from \S++))$")
LLDB = re.compile(
    rf"(?:\* )?thread #\d++[,:].{{0,300}}?stop reason = "
    rf"(?P<signal>(?:EXC_|signal {_FATAL}|hit program assert|Exception 0x).*)"
)
MACOS = re.compile(r"Exception Type: ++(?P<signal>EXC_.*)|Thread \d++ Crashed:")
HANDLER = re.compile(
    rf"\*\*\* (?:{_FATAL}(?: \(@\w++\))? received|Process received signal \*\*\*)"
    rf"|(?:Fatal s|s)ignal \d++ \({_FATAL}\), code "
    r"|Received signal \d++ (?:SEGV|BUS|ILL|FPE|<unknown>)|Caught signal \d++ \([A-Z]"
)
MPI_SIGNAL = re.compile(r"Signal: (.*)")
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
    for line in cursor.ahead(2_000, through=True):
        if found := MACOS.search(line):
            if found["signal"]:
                break
            cursor.keep(skipped=False)
            return _failure(signal, read_stack(cursor, 2))
    return _failure(signal, ())


def parse_handler(cursor: LineCursor) -> Failure | None:
    signal = cursor.line
    if "Process received" in signal and (named := MPI_SIGNAL.search(next(cursor.ahead(1), ""))):
        cursor.keep()
        signal = named[1]
    frames = read_stack(cursor, SESSION if ", code " in signal else 6)
    if not frames and ", code " not in signal:
        return None
    return _failure(re.split(r" \(@|, fault addr| received| in tid", signal)[0].lstrip("* "), frames)


FORMATS = (
    Format(("received signal ", "terminated with signal "), GDB, parse_gdb),
    Format(("stop reason = ",), LLDB, parse_lldb),
    Format(("Exception Type: ", " Crashed:"), MACOS, parse_macos),
    Format(
        ("*** SIG", "Process received signal", "), code ", "Received signal ", "Caught signal "),
        HANDLER,
        parse_handler,
    ),
)
