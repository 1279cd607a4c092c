"""GCC's internal compiler errors, and the Go compiler's, which share their first line."""

from __future__ import annotations

import re
from dataclasses import replace

from bot.model.failure import Failure, Frame
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.frames import describe
from bot.parse.stacks.positions import last_position, located
from bot.parse.stacks.reader import capped, crash_stack

WORDINGS = (
    "internal compiler error:",
    "interner Compiler-Fehler:",
    "erreur interne du compilateur",
    "error interno del compilador",
    "errore interno del compilatore",
    "erro interno do compilador",
    "внутренняя ошибка компилятора",
    "编译器内部错误：",
    "コンパイラ内部エラー",
)
HEADER = regex(rf"(?:{'|'.join(WORDINGS)})[ :]*+(?P<message>\S.*)")
SOURCE = regex(  # "in F, at FILE:LINE", in several languages.
    r"\b(?:in|dans|en|em|в|在) (?P<function>[^,，]{1,200}+)[,，] ?\w{1,4}+ (?P<file>[^\s:]++):(?P<line>\d{1,9}+)"
)
FRAME = regex(r"\s*+0x[0-9a-f]{5,16}+ (?P<function>\S.*)")
PASS = regex(r"during (?:GIMPLE|RTL|IPA) pass: (\S++)")
PROGRAM = regex(r"(?:cc1\w*+|lto1|f951|g\+\+|c\+\+|gcc|cc|gfortran)[\d.-]*+(?:\.exe)?: $")


def parse(cursor: LineCursor) -> Failure | None:
    message = cursor.header["message"].rstrip()
    if source := SOURCE.search(message):
        message = message[: source.end()]  # Where newlines were lost, the quoted source line follows.
    in_input = last_position(cursor.head[-1000:], followed_by=": ")
    if in_input:
        cursor.begin_at(len(cursor.head) - len(cursor.head[-1000:]) + in_input.start)
    elif program := PROGRAM.search(cursor.head, max(len(cursor.head) - 40, 0)):
        cursor.begin_at(program.start())
    pass_name = next(filter(None, map(PASS.search, cursor.behind(8))), None)
    if pass_name:
        cursor.keep()
    frames = _read_frames(cursor)
    if not (frames or source or cursor.line != cursor.header[0].rstrip()):
        return None
    position = _position(source) if source else None
    tool = "go" if in_input and in_input.file.endswith(".go") else "gcc"
    return Failure(tool, "ice", message, crash_stack(frames), position, pass_name=pass_name[1] if pass_name else None)


def _position(source: re.Match[str]) -> Frame:
    return Frame(source["function"].removesuffix(" 中"), source["file"], int(source["line"]))


def _read_frames(cursor: LineCursor) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    for line in cursor.ahead(10):
        if found := FRAME.match(line):
            frames.append(describe(found["function"].expandtabs(1)))
        elif frames and " " not in line.strip() and (place := located(line)):
            frames[-1] = replace(frames[-1], file=place.file, line=place.line)
        elif frames:
            break
        else:
            continue
        cursor.keep()
    return capped(cursor, frames)


FORMATS = (Format(WORDINGS, HEADER, parse),)
