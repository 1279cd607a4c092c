"""`assert` as the C libraries print it, and the hardened C++ libraries' checks."""

from __future__ import annotations

import re
from pathlib import Path

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import FENCE, Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position
from bot.parse.stacks.reader import crash_stack, read_stack
from bot.parse.stacks.signals import UNKNOWN

_LINES = Path(__file__).with_name("glibc.txt").read_text("utf-8").splitlines()
_WORDINGS = [line.split(maxsplit=1)[1].split("%s") for line in _LINES if not line.startswith("#")]
# A log in Windows-1252 arrives with a replacement character for each quote and accent.
_WORDINGS += [
    [part.encode("cp1252").decode(errors="replace") for part in wording]
    for wording in _WORDINGS
    if "".join(wording).encode("cp1252", "ignore").decode("cp1252") == "".join(wording)
    and not "".join(wording).isascii()
]
_OPENINGS = tuple(dict.fromkeys(before.strip() for before, _ in _WORDINGS[1:]))
_CLOSINGS = "|".join(re.escape(after.strip()) if len(after) > 1 else rf"{after}\.$" for _, after in _WORDINGS)
# Other libraries quote in other ways. Markdown eats the opening backtick, and a mail program may break the line there.
GLIBC = regex(
    "|".join(map(re.escape, _OPENINGS))
    + r"""|[Aa]ssertion(?: ?[`'‘"“\ufffd]|(?<=: Assertion)$| (?!fail)(?=.{1,600}' failed))"""
)
GLIBC_END = regex(rf"""[`'’"”\ufffd] ?failed|{_CLOSINGS}""")
LIBCXX = regex(r"(?:libc\+\+ Hardening )?assertion (?P<condition>\S.{0,600}?) failed: (?P<why>.*)")
FAILED = regex(r"Assertion failed: (?=\S)")
FAILED_ENDINGS = tuple(
    regex(pattern)
    for pattern in (
        r", function (?P<function>.{1,300}?), file (?P<file>[^,]++), line (?P<line>\d{1,9}+)",  # macOS and the BSDs
        r", function (?P<function>.{1,300}?) at (?P<file>[^\s:]++):(?P<line>\d{1,9}+)",  # Swift
        r", file (?P<file>[^,]++), line (?P<line>\d{1,9}+)",  # MSVC
        r" \((?P<file>[^\s()]{1,400}): (?P<function>[^\s:]++): (?P<line>\d{1,9}+)\)",  # musl
        r", at: (?P<file>[^,]++),(?P<line>\d{1,9}+),(?P<function>\w++)",  # Emscripten
    )
)
NEWLIB_END = regex(r": file \"(?P<file>[^\"]++)\", line (?P<line>\d{1,9}+)(?:, function:? \"?(?P<function>[^\"]++))?")
DEBUG_RUNTIME = regex(r"(?P<file>[A-Za-z]:\\[^:]+)\((?P<line>\d{1,9}+)\) : $")
DEBUG_MODE = regex(r"Error: (?:attempt to|elements in|function requires|comparison doesn't|cannot (?:insert|erase)) ")
DIALOG_FIELD = regex(r"\s*+(File|Line|Expression): (.+)")
# A GPU's threads all fail at once, and write into each other's lines.
GARBLED = regex(r"Assertion `|(?:block|thread): \[|\d,\d++\]|,\d++$|\.cuh?\b|\.\w{1,3}:\d++: \w")
WRAPPED_LINES = 6


def _failure(cursor: LineCursor, condition: str, position: Frame | None) -> Failure:
    return Failure("assert", "assertion", condition.strip(), crash_stack(read_stack(cursor)), position)


def _named_position(found: re.Match[str]) -> Frame:
    return Frame(found.groupdict().get("function"), found["file"], int(found["line"]))


def _until(cursor: LineCursor, text: str, *endings: re.Pattern[str]) -> tuple[str, re.Match[str] | None]:
    """The text up to its ending, which a mail program may have moved to a later line."""
    following = cursor.ahead(WRAPPED_LINES)
    joined = text
    while not (end := next(filter(None, (ending.search(joined) for ending in endings)), None)):
        line = next(following, None)
        if line is None or FENCE.match(line) or FAILED.search(line):
            return text, None
        joined = f"{joined} {line.strip()}"
    if joined != text:
        cursor.keep_all()
    return joined[: end.start()], end


def _position_before(cursor: LineCursor) -> Frame | None:
    """`program: file:line: function: `, on the header's line or wrapped above it."""
    before = cursor.head.replace("：", ": ")
    if cursor.header[0].startswith("l'"):
        before = before.replace(" :", ":")  # French puts a space before a colon.
    if position := last_position(before, followed_by=": ") or last_position(before):
        cursor.begin_at(position.start)
        function = before[position.end :].partition(": block: [")[0]  # CUDA adds which thread it was.
        return position.frame(function.strip(": ") if function.startswith(":") else None)
    if before.strip() and not before.rstrip().endswith(":"):
        return None
    cursor.begin_at(cursor.prefix.end)
    before = before[cursor.prefix.end :]
    for line in cursor.behind(6):
        before = f"{line} {before}"
        if before.rstrip().endswith(":") and (position := last_position(before, followed_by=": ")):
            cursor.keep_all()
            return position.frame(before[position.end + 2 :].strip().removesuffix(":"))
    return None


def parse_glibc(cursor: LineCursor) -> Failure | None:
    header = cursor.header
    if header[0] == "assertion '":
        return None  # GLib logs this and carries on.
    if header[0] == "assertion `" and "CRITICAL **" in cursor.head[-300:]:
        return Failure("", UNKNOWN)  # So do its older releases, which quote as glibc does.
    position = _position_before(cursor)
    condition, end = _until(cursor, header.string[header.end() :], GLIBC_END)
    if end and (newlib := NEWLIB_END.match(end.string, end.end())):
        position = _named_position(newlib)
    elif end and end.string.startswith(": ", end.end()):
        condition += end.string[end.end() :]  # CPython adds an explanation.
    if GARBLED.search(condition) and end and end[0].startswith("`"):
        return Failure("", UNKNOWN)  # No failure, and nothing for another format to try.
    is_glibc = header[0] == "Assertion `" or (header[0].strip() == "Assertion" and end)
    # A cut message is only believed beside its position.
    if not (position or (is_glibc and end)) or not (end or is_glibc):
        return None
    return _failure(cursor, condition.lstrip(" `") if header[0] == "Assertion" else condition, position)


def parse_libcxx(cursor: LineCursor) -> Failure | None:
    position = last_position(cursor.head, followed_by=": ")
    if not position or position.end + 2 != len(cursor.head):
        return None
    cursor.begin_at(position.start)
    return _failure(cursor, f"{cursor.header['condition']}: {cursor.header['why']}", position.frame())


def parse_failed(cursor: LineCursor) -> Failure | None:
    condition, end = _until(cursor, cursor.line[len(cursor.header[0]) :], *FAILED_ENDINGS)
    if not end and (position := DEBUG_RUNTIME.search(cursor.head, max(len(cursor.head) - 400, 0))):
        cursor.begin_at(position.start())
        return _failure(cursor, condition, _named_position(position))
    if not end:
        return None
    if "function " in end[0] and condition.startswith("(") and condition.endswith(")"):
        condition = condition[1:-1]
    return _failure(cursor, condition, _named_position(end))


def parse_debug_mode(cursor: LineCursor) -> Failure | None:
    """libstdc++ with `_GLIBCXX_DEBUG`, which folds its message into a paragraph."""
    message = " ".join([cursor.line.removeprefix("Error: "), *cursor.paragraph(4)])
    if "Objects involved in the operation" not in next(cursor.ahead(1), ""):
        return None
    cursor.keep()
    return _failure(cursor, message, None)


def parse_dialog(cursor: LineCursor) -> Failure | None:
    """The box that Microsoft's runtime shows, copied with Ctrl+C."""
    fields: dict[str, str] = {}
    for line in cursor.ahead(4):
        if found := DIALOG_FIELD.match(line):
            cursor.keep()
            fields[found[1]] = found[2]
        if "Expression" in fields:
            number = fields.get("Line", "")
            position = Frame(file=fields.get("File"), line=int(number) if re.fullmatch(r"\d{1,9}", number) else None)
            return _failure(cursor, fields["Expression"], position)
    return None


FORMATS = (
    Format(
        (
            "Error: attempt to",
            "Error: elements in",
            "Error: function requires",
            "Error: comparison does",
            "Error: cannot ",
        ),
        DEBUG_MODE,
        parse_debug_mode,
    ),
    Format(
        (*(f"ssertion {quote}" for quote in "`'\"‘“\ufffd&\\"), ": Assertion\n", "' failed.", *_OPENINGS),
        GLIBC,
        parse_glibc,
    ),
    Format((": assertion ", "libc++ Harden"), LIBCXX, parse_libcxx),
    Format(("Assertion failed: ",), FAILED, parse_failed),
    Format(("Assertion failed!", "Assertion Failed!"), regex(r"(?:Debug )?Assertion [Ff]ailed!\s*+$"), parse_dialog),
)
