"""The general reader: a line that says that the program died, and the run of frames below it, in whatever style."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import FENCE, Format, LineCursor, Rank
from bot.parse.formats.bare import is_waiting, tool_of
from bot.parse.stacks import signals
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import FATAL_SIGNAL, FAULT

PROSE = re.compile(r"\b[a-z]++ (?:an?|the|this|with|following) $")
SWIFT = r"(?:[Ff]atal error|Precondition failed|Assertion failed)"


@dataclass(frozen=True, slots=True)
class FatalLine:
    """Its pattern may name the `message`, and the `file` and `line` of its position."""

    tool: str
    kind: str | None  # None where the line names a signal.
    anchors: tuple[str, ...]
    pattern: str
    reach: int = 12  # The most lines before the first frame.
    heading: str | None = None  # The native frames are below this, and others come first.
    needs_frames: bool = False  # Its words are also used where nothing crashed.


FATAL_LINES = (
    FatalLine(
        "swift",
        "fatal-error",
        ("atal error", "recondition failed", "Assertion failed"),
        rf"(?<![\w/.+-])(?P<file>[\w/.+-]{{1,300}}\.swift):(?P<line>\d{{1,9}}+): {SWIFT}(?:: (?P<message>.+))?",
    ),
    FatalLine(
        "swift",
        "fatal-error",
        (".swift, line ",),
        rf"{SWIFT}: (?:(?P<message>.{{1,2000}}?): )?file (?P<file>[^,]{{1,400}}\.swift), line (?P<line>\d{{1,9}}+)",
    ),
    FatalLine(
        "swift",
        "fatal-error",
        (": Fatal error: ", "Swift runtime fail", "nexpectedly found nil"),
        rf"(?:(?:Thread|Task) \d++: {SWIFT}|Swift runtime failure|{SWIFT}(?=: [Uu]nexpectedly found nil)): "
        r"(?P<message>.+)",
    ),
    FatalLine("zig", "panic", (" panic: ",), r"thread \d++ panic: (?P<message>.+)"),
    FatalLine(
        "objc",
        "uncaught-exception",
        ("due to uncaught exc", "Fatal Exception: NS"),
        r"(?:Terminating app due to uncaught exception|Fatal Exception:(?= NS)) (?P<message>.+)",
    ),
    FatalLine(
        "dotnet",
        "fatal-error",
        ("Fatal error. ", "Process terminated. ", "Stack overflow.\n"),
        r"(?:Fatal error\. (?=System\.|Internal CLR|0x)|Process terminated\. (?=\S)|(?<![\w ] )(?=Stack overflow\.$))"
        r"(?P<message>.+)",
        needs_frames=True,
    ),
    FatalLine(
        "dotnet",
        "exception",
        ("Exception: ", "Exception (0x", "Exception Info: "),
        r"(?:Unhandled [Ee]xception[.:] ++|Exception Info: |(?<![\w.])(?=System\.))"
        r"(?P<message>(?:[A-Z]\w*+\.)++\w*Exception\b.*)",
        needs_frames=True,
    ),
    FatalLine(
        "ruby",
        None,
        ("[BUG] ",),
        r"(?<![\w/.@+-])(?:[\w/.@+()-]{1,300}+:\d++|ruby|<\w++>): \[BUG\] (?P<message>.+)",
        heading="C level backtrace",
    ),
    FatalLine(
        "kernel",
        "oops",
        (
            "BUG: ",
            "kernel BUG at",
            "Kernel panic",
            "Unable to handle kernel",
            "protection fault",
            "Oops: ",
            "WARNING: CPU",
        ),
        r"(?P<message>(?:BUG: (?:kernel NULL|unable to handle|K[A-Z]{3,5}: |soft lockup|scheduling while"
        r"|sleeping func|Bad page)"
        r"|kernel BUG at |Kernel panic - not syncing: (?!.{0,8}Fatal exc|panic_on|kernel: panic_on)"
        r"|Unable to handle kernel |general protection fault(?:: \d|, probably|, maybe)"
        r"|Oops: (?:\w++ \[#|general)|WARNING: CPU: \d).*)",
        reach=60,
    ),
    FatalLine(
        "firmware",
        "panic",
        ("Guru Meditation", "abort() was called at", "ZEPHYR FATAL", " FAULT ***", "***ERROR*** A stack"),
        r"(?:Guru Meditation Error:? (?=Core|of type)|ZEPHYR FATAL ERROR \d++: |\*{3}ERROR\*{3} (?=A stack)"
        r"|\*{5} (?=[A-Z]++ FAULT)|(?=abort\(\) was called at PC))(?P<message>[^*]++)",
        reach=30,
    ),
    FatalLine(
        "fortran",
        None,
        ("forrtl: ", "Fortran runtime e"),
        r"(?:forrtl: (?:severe|error(?! \((?:69|78)))  ?\(\d++\)|Fortran runtime error): (?P<message>.+)",
    ),
    FatalLine(
        "wasm",
        "fatal-error",
        ("RuntimeError: memory acc", "RuntimeError: unreach", "RuntimeError: null func", "RuntimeError: table ind"),
        r"RuntimeError: (?P<message>(?:memory access out|unreachable|null function|table index).*)",
        needs_frames=True,
    ),
    # Visual Studio and WinDbg
    FatalLine(
        "debugger",
        None,
        ("xception thrown", "nhandled exception at 0x", "chance exception at 0x"),
        r"(?:(?:Exception thrown|[\w-]++ exception) at 0x\w++ .{0,300}?: (?=0x[C8c]\w{7}:)"
        r"|Unhandled exception at 0x\w++ .{0,300}?: |[Ee]xception thrown: (?=\w++ access violation))(?P<message>.+)",
    ),
    FatalLine(
        "debugger",
        None,
        (" - code c0", "ExceptionCode: c0"),
        r"(?:\(\w++\.\w++\): (?=[^-]++- code c0)|ExceptionCode: )(?P<message>[\w -]*c0\w{6}(?: \([A-Z][\w -]++\))?)",
        reach=120,
    ),
    # Android
    FatalLine(
        "debugger",
        None,
        ("), code ",),
        r"(?P<message>(?:Fatal s|s)ignal \d++ \(SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP|SYS)\), code -?\d++(?: \([^()]*+\))?)",
        reach=60,
    ),
    FatalLine("check", "fatal-error", ("INTERNAL Error:",), r"INTERNAL Error: ?(?P<message>.*)"),
    FatalLine(
        "check",
        "fatal-error",
        (
            "fatal error",
            "fatal: ",
            "internal error",
            "panic: ",
            "panic! ",
            "nhandled exc",
            "ncaught exc",
            "BUG: ",
            "fatal exc",
        ),
        r"(?i:\b(?:(?:fatal|internal) (?:error|exception)|un(?:handled|caught) exception|panic)|\bFATAL|\bBUG)"
        r"(?:[:!]\]?(?: ++|$)|\. (?=[A-Z]))(?P<message>.*)",
        needs_frames=True,
    ),
)


def _format(row: FatalLine) -> Format:
    header = re.compile(row.pattern)
    # A signal's own line says more than "fatal error", and a long report says twice that it is fatal.
    until = re.compile(f"{row.pattern}|{FAULT}") if row.tool == "check" else header if row.reach < 60 else None

    def parse(cursor: LineCursor) -> Failure | None:
        if row.needs_frames and PROSE.search(cursor.head[-40:]):
            return None
        parts = cursor.header.groupdict()
        message = parts["message"] or (_next_line(cursor) if parts["message"] == "" else "Fatal error")
        while (line := next(cursor.ahead(1), "")).lstrip().startswith("---> "):
            cursor.keep()
            message = line.lstrip().removeprefix("---> ")  # .NET's inner exception, whose frames come first.
        if row.heading and any(row.heading in line for line in cursor.ahead(3_000)):
            cursor.keep(skipped=False)
        frames = read_stack(cursor, row.reach, until=until)
        if row.needs_frames and not _is_stack(frames):
            return None
        position = Frame(file=parts["file"], line=int(parts["line"])) if parts.get("file") else None
        tool, kind = row.tool, row.kind or signals.signal_kind(message, "fatal-error")
        if tool == "check" and FATAL_SIGNAL.search(message):
            tool, kind = "debugger", signals.signal_kind(message)
        return Failure(tool, kind, message, crash_stack(frames), position)

    return Format(
        row.anchors,
        header,
        parse,
        interrupts=False,
        any_case=row.tool == "check" and row.needs_frames,
        rank=Rank.FATAL_LINE,
    )


def _next_line(cursor: LineCursor) -> str:
    line = next(cursor.ahead(1), "")
    if FENCE.match(line) or not re.match(r"\s*+[A-Za-z].* ", line) or line.endswith(":"):
        return ""
    cursor.keep()
    return line.strip()


def _is_stack(frames: tuple[Frame, ...]) -> bool:
    return len(frames) > 1 or any(frame.function for frame in frames)


def parse_signal(cursor: LineCursor) -> Failure | None:
    """A crash handler's own words, or a person's. Only the signal's name is kept of them."""
    frames = read_stack(cursor, 45, until=FATAL_SIGNAL)
    if not _is_stack(frames) or is_waiting(frames):
        return None
    *_, last = FATAL_SIGNAL.finditer(cursor.line[:60])
    message = cursor.line[: last.end()]
    message += ")" * (message.count("(") - message.count(")"))
    return Failure(tool_of(frames), signals.signal_kind(message), message, crash_stack(frames))


def parse_crash(cursor: LineCursor) -> Failure | None:
    frames = read_stack(cursor, 12, until=CRASH)
    if not _is_stack(frames) or is_waiting(frames):
        return None
    return Failure(tool_of(frames), signals.UNKNOWN, stacks=crash_stack(frames))


SIGNAL_ANCHORS = (
    *(
        "SIGSEGV",
        "SIGABRT",
        "SIGBUS",
        "SIGILL",
        "SIGFPE",
        "SIGTRAP",
        "SIGSYS",
        "SEGV_",
        "EXC_BAD_",
        "EXC_CRASH",
        "EXC_BREAK",
    ),
    *(
        "segfault",
        "seg fault",
        "segmentation fault",
        "segmentation viol",
        "access viol",
        "access_viol",
        "_stack_overflow",
    ),
    *("bus err", "illegal instr", "illegal_instr", "point exc", "signal abort"),
    *(f"signal{gap}{number}" for gap in (" ", ": ", " (") for number in (11, 4, 6, 7, 8)),
)
CRASH = re.compile(r"(?i)(?<![\w/.-])(?:crash(?:e[sd]|ing)?|core ?dump(?:ed)?|dumped core)(?![\w/-]|\.\w)")
CRASH_ANCHORS = (
    "crash ",
    "crash:",
    "crash.",
    "crash,",
    "crash\n",
    "crashe",
    "crashing",
    "core dump",
    "coredump",
    "dumped core",
)

FORMATS = (
    *map(_format, FATAL_LINES),
    Format(SIGNAL_ANCHORS, FATAL_SIGNAL, parse_signal, interrupts=False, any_case=True, rank=Rank.SIGNAL),
    Format(CRASH_ANCHORS, CRASH, parse_crash, interrupts=False, any_case=True, rank=Rank.CRASH, is_prose=True),
)
