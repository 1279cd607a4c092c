"""The JVM's exceptions, with their causes, and HotSpot's fatal errors."""

from __future__ import annotations

import re

from bot.model.failure import Failure, Frame, Stack
from bot.parse import limits
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.frames import describe
from bot.parse.stacks.reader import capped, crash_stack
from bot.parse.stacks.signals import signal_kind

FRAME = regex(
    r"(?<![\w.])at (?:[\w.@-]*+/){0,2}(?P<function>[\w$<>/-]++(?:\.[\w$<>/ -]{1,150}+){1,30}+)"
    r"\((?:(?P<file>[\w$-]++\.\w++|SourceFile)(?::(?P<line>\d{1,9}+))?|Native Method|Unknown Source(?::\d++)?)\)"
)
SOURCES = (".java:", ".kt:", ".scala:", ".groovy:", "(Native Method)", "(Unknown Source", "(SourceFile:")
THROWN = regex(r"(?<![\w.$/])(?:[a-z_]\w*+\.)++[A-Z][\w$]*+(?:: .*|:?$)")
UNCAUGHT = regex(r'Exception in thread "[^"]{0,200}+" (?=[a-z]\w*+\.)')
CAUSE = regex(r"Caused by: (\S.*)")
TEST_FAILURES = ("org.opentest4j.", "org.junit.", "junit.framework.")
TEST_METHOD = regex(r"(?<=\.)[A-Z]\w{0,100}(?:Tests?|IT|Spec)\.\w++$")

FATAL = regex(
    r"(?P<signal>(?:SIG(?:SEGV|BUS|ILL|FPE)|EXCEPTION_[A-Z_]++) \(0x[0-9a-f]++\)) at pc="
    r"|Internal Error \((?P<file>[^()]{1,400}?):(?P<line>\d{1,9}+)\), pid="
)
EXPLANATION = regex(r"(?:assert|guarantee)\(.*|(?:fatal error|Error): .*")
NATIVE_FRAME = regex(
    r"[#\s]*+(?:[CV]\s++(?:\[(?P<module>[^\]+]++)\+?\w*+\]\s*+(?P<symbol>.*)|0x\w++)"
    r"|[jJ]\s++(?:\d++%?\s++)?(?:[cC][12] )?(?P<method>[\w.$<>/]++)\(.*|v\s++~.*)$"
)


def _frame(found: re.Match[str]) -> Frame:
    return Frame(found["function"], found["file"], int(found["line"]) if found["line"] else None)


def _read_chain(cursor: LineCursor, message: str, frames: list[Frame]) -> Failure:
    chain = [(message, frames)]
    suppressed = False
    for line in cursor.ahead(5, through=True):
        if found := FRAME.search(line):
            if not suppressed:
                chain[-1][1].append(_frame(found))
        elif cause := CAUSE.search(line):
            suppressed = suppressed and line[0].isspace()
            if not suppressed:
                chain.append((cause[1], []))
        elif "Suppressed: " in line:
            suppressed = True
        elif chain[-1][1] and (cursor.at_boundary or THROWN.search(line)):
            break
        else:
            continue
        cursor.keep()
    message = chain[-1][0]
    found_stacks = [capped(cursor, frames) for _, frames in chain[::-1] if frames][: limits.STACKS]
    stacks = tuple(Stack("caller" if index else "crash", frames) for index, frames in enumerate(found_stacks))
    if message.startswith(TEST_FAILURES) or (stacks and (stacks[0].frames[0].function or "").startswith(TEST_FAILURES)):
        tests = (TEST_METHOD.search(frame.function or "") for stack in stacks for frame in reversed(stack.frames))
        return Failure("test", "expectation", message, stacks, test=next((test[0] for test in tests if test), None))
    return Failure("jvm", "exception", message, stacks)


def parse_uncaught(cursor: LineCursor) -> Failure:
    return _read_chain(cursor, cursor.header.string[cursor.header.end() :].rstrip(), [])


def parse_logged(cursor: LineCursor) -> Failure | None:
    """A logger prints an exception behind any words, so it is found from its first frame. A thread dump has none."""
    for line in cursor.behind(6, through=True):
        if FRAME.search(line) or "Thread.State" in line:
            break
        if thrown := THROWN.search(line):
            cursor.keep()
            return _read_chain(cursor, thrown[0], [_frame(cursor.header)])
    return None


def parse_fatal(cursor: LineCursor) -> Failure:
    header = cursor.header
    message, position = header["signal"], None
    if not message:
        position = Frame(file=header["file"], line=int(header["line"]))
        explanation = EXPLANATION.search(next(cursor.ahead(1, through=True), ""))
        if explanation:
            cursor.keep()
        message = explanation[0] if explanation else "Internal Error"
    problematic = _frames_below(cursor, "Problematic frame:", 12)
    frames = _frames_below(cursor, "Native frames:", 60) or problematic
    return Failure("jvm", "fatal-error" if position else signal_kind(message), message, crash_stack(frames), position)


def _frames_below(cursor: LineCursor, heading: str, patience: int) -> tuple[Frame, ...]:
    if not any(heading in line for line in cursor.ahead(patience)):
        return ()
    cursor.keep(skipped=False)
    frames = []
    for found in map(NATIVE_FRAME.match, cursor.ahead(1)):
        if found:
            cursor.keep()
            native = describe(found["symbol"] or "")
            frames.append(Frame(found["method"] or native.function, native.file, native.line, found["module"]))
    return capped(cursor, frames)


FORMATS = (
    Format(('Exception in thread "',), UNCAUGHT, parse_uncaught),
    Format(SOURCES, FRAME, parse_logged, interrupts=False),
    Format((") at pc=0x", "Internal Error ("), FATAL, parse_fatal),
)
