"""LLVM's fatal errors, unreachables and stack dumps, as every tool built on it prints them."""

from __future__ import annotations

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import FENCE, Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.frames import parse_frame
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import UNKNOWN, signal_kind

FATAL = regex(r"(?:LLVM ERROR|(?:fatal error: )?error in backend): ?(?P<message>\S.*)")
UNREACHABLE = regex(r"UNREACHABLE executed(?: at (?P<file>.{1,1000}?):(?P<line>\d{1,9}+)|!)")
DUMP = regex(
    r"(?:PLEASE submit a bug report to|Please report issues to|Please submit a bug report \(https)\b.*crash backtrace"
    r"|Stack dump(?::\s*+$|: +0\.| without symbol names)|0\.\s++Program arguments: "
)
BANNER = regex(r"Stack dump|PLEASE submit|Exception Code: |backtrace[,.]|associated run script")
ENTRY = regex(r"\s*+\d{1,3}\.\s++\S")
ARGUMENTS = regex(r"Program arguments: (.*\w.*)")
PASS = regex(r"""Running pass (?:'([^']++)'|"([^"<]++)[<"])""")
VERIFIER_FAILED = regex(r"Found \d++ machine code errors|Broken (?:module|function) found")
COMPLAINT = regex(r"\*\*\* Bad machine code: (.+) \*\*\*|((?:[A-Z]\w*+ |[\w '-]++(?=.*!$))[^:=]*+)$")
DRIVER = regex(r"error: unable to execute command: (?P<signal>Segmentation fault|Abort|Illegal instruction|Bus error)")
SENTENCE = regex(r"[A-Za-z]{2,}+(?: [\w'-]++)++[.!]?")  # Before the header, where a newline was lost.
NOT_A_MESSAGE = regex(r"\s*+(?:[$%#>] |<|\[\d++/\d++\]|\.---|-{3})|.*:$")


def parse_fatal_error(cursor: LineCursor) -> Failure:
    message = cursor.header["message"].rstrip()
    if VERIFIER_FAILED.match(message) and (complaint := _complaint(cursor)):
        message = f"{message} {complaint}"
    return Failure("llvm", "fatal-error", message, crash_stack(read_stack(cursor)))


def _complaint(cursor: LineCursor) -> str | None:
    """A verifier's fatal error is the same for every bug. What it printed before that is not."""
    for line in cursor.behind(12):
        if found := COMPLAINT.match(line):
            cursor.keep()
            return found[1] or found[2]
        if FENCE.match(line):
            break
    return None


def parse_driver(cursor: LineCursor) -> Failure:
    """All that is left of a crash when the dump was not pasted."""
    return Failure("llvm", UNKNOWN, cursor.header["signal"])


def parse_unreachable(cursor: LineCursor) -> Failure:
    header = cursor.header
    message = cursor.head[cursor.prefix.end :].rpartition(": ")[2].strip(" `")
    if SENTENCE.fullmatch(message):
        cursor.begin_at(cursor.head.rindex(message))
    elif (message := next(cursor.behind(1), "")) and not (FENCE.match(message) or NOT_A_MESSAGE.match(message)):
        cursor.keep()
    else:
        message = ""
    position = Frame(file=header["file"], line=int(header["line"])) if header["file"] else None
    return Failure("llvm", "unreachable", message or "UNREACHABLE executed", crash_stack(read_stack(cursor)), position)


def parse_dump(cursor: LineCursor) -> Failure | None:
    lines = [cursor.line]
    has_entries = bool(ENTRY.match(cursor.line))
    for line in cursor.ahead(8, through=True):
        is_ours = BANNER.search(line) or ENTRY.match(line)
        is_next_dump = DUMP.search(line) and "without symbol" not in line and (has_entries or len(lines) > 3)
        if parse_frame(line) or is_next_dump or (cursor.at_boundary and not is_ours):
            break
        if is_ours:
            cursor.keep()
            lines.append(line)
            has_entries |= bool(ENTRY.match(line))
    frames = read_stack(cursor, 8)
    text = "\n".join(lines)
    if not frames and not has_entries:
        return None
    arguments, passes = ARGUMENTS.search(text), PASS.findall(text)
    code = next((line for line in lines if "Exception Code: " in line), "")
    return Failure(
        "llvm",
        signal_kind(code) if code else UNKNOWN,
        stacks=crash_stack(frames),
        command=arguments[1].strip() if arguments else None,
        pass_name="".join(passes[-1]) if passes else None,
    )


FORMATS = (
    Format(("unable to execute command: ",), DRIVER, parse_driver),
    Format(("LLVM ERROR:", "error in backend: "), FATAL, parse_fatal_error),
    Format(("UNREACHABLE executed",), UNREACHABLE, parse_unreachable),
    Format(("the crash backtrace", "Stack dump", "Program arguments: "), DUMP, parse_dump),
)
