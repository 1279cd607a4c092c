"""Cuts a text into prose and code blocks, and marks the lines that a tool printed.

This is not a Markdown parser: `scan` must start quickly, and pasted reports bend Markdown's rules anyway.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# GitHub's limit for an issue or a comment. A longer text is a log, which tells what ran at its two ends.
_MAX_TEXT = 65_536
_MAX_LINE = 2_000
_INDENT = "\0"  # Stands for the fence of an indented block.

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
# A quotation, a CI timestamp, MSBuild's project number or Compose's service name.
_PREFIX = re.compile(r"(?: {0,3}>(?!>> \S) ?){1,4}|[\d-]{10}T[\d:.]{8,20}Z ?|\d\d?>|[\w-]{1,30}[_-]\d {1,20}\| ")
_FENCE = re.compile(r"(?:[-*] |\d\. )?(`{3,}|~{3,}) ?([^`]*)")
_HEADING = re.compile(r"#{1,6} +(\D.*)|\*\*([^*]{1,80})\*\*:?|<summary>(.{1,80})</summary>|([A-Za-z][^:]{0,60}):")
_TAG = re.compile(r"</?(?:details|p|b|strong|code|br ?/?)>")
_SENTENCE = re.compile(r"(?:[\w.,'`()*-]{1,40} ){3}")
_TRACE_START = re.compile(
    r"""(?:\#\ \|\ {1,8}|E\ {1,8})?(?:
      \#\ ?\d+\ +(?:0x|\S+\ \(|\S+\ /|\S+\ <null>) | (?:\*\ )?frame\ \#\d | \d+:?\ +0x[0-9a-f]{4} | \d+:\ [\w<]+(?:::|$)
    | \d+\ +\S+\ +0x[0-9a-f]{6} | (?:=>|@\ +)?0x[0-9a-f]{5} | ==\d+== | (?:at|by)\ (?:0x|\S+:\d|[\w.$/<>]+\()
    | File\ ".*line\ \d | goroutine\ \d | \S+\.go:\d | SUMMARY: | Stack\ dump | [Ss]tack\ backtrace | Traceback\ \(
    | Shadow\ byte | PLEASE\ (?:submit|ATTACH) | \d\.\s+(?:Program\ arguments|Running\ pass|<eof>|\S+:\d+:\d+:)
    | panic: | \d*\ +\|(?:\ |$) | \[\ +(?:RUN|OK|FAILED)\ +\] | [\w.]{0,80}(?:Error|Exception):\  | what\(\):
    )""",
    re.VERBOSE,
)
_TRACE_WORDS = re.compile(
    r"Sanitizer:|Assertion [`'‘\"]|Assertion failed[:!]|LLVM ERROR|UNREACHABLE executed|Check failed|panicked at"
    r"|terminate called|Fatal Python error|Segmentation fault(?: \(|:|$)|\(core dumped|(?:received|with) signal"
    r"|Exception in thread|:\d+:? (?:fatal |runtime |internal compiler )?(?:error|warning|note):"
    r"|^(?:fatal )?error(?:\[\w+\])?: |\.(?:c|cc|cpp|h):\d+: "
)


@dataclass(frozen=True, slots=True)
class Line:
    text: str  # Without indentation.
    heading: str  # The heading or form field that it stands under, in lower case.
    is_trace: bool  # Part of a failure's report or of a diagnostic.


@dataclass(slots=True)
class Block:
    """A fenced block, or the prose between two."""

    language: str | None  # None for prose; "" for a fence without one.
    lead_in: str = ""  # The last line of prose before it, in lower case.
    lines: list[Line] = field(default_factory=list)

    @property
    def is_fenced(self) -> bool:
        return self.language is not None


def read_blocks(text: str) -> list[Block]:
    reader = _Reader()
    for line in _lines(text):
        reader.feed(line)
    return [block for block in reader.blocks if block.lines]


class _Reader:
    def __init__(self) -> None:
        self.blocks = [Block(None)]
        self.fence = ""  # What closes the block at hand.
        self.heading = self.lead_in = self.previous = ""

    def feed(self, raw: str) -> None:
        line, is_indented = raw.strip(), raw.startswith(("    ", "\t"))
        if self.fence == _INDENT and line and not is_indented:
            self.close()
        if self.fence:
            self.code(line)
        elif line.startswith("<pre>"):
            self.open("</pre>", "")
            self.code(_TAG.sub("", line.removeprefix("<pre>")))
        elif fence := _FENCE.fullmatch(line):
            self.open(fence[1], fence[2].strip())
        elif line.endswith("```") and line.count("```") == 1:  # "It prints: ```", which GitHub would not take.
            self.prose(line[:-3].strip())
            self.open("```", "")
        elif is_indented and line and not self.previous and self.lead_in.endswith(":") and line[0] not in "-*":
            self.open(_INDENT, "")
            self.code(line)
        else:
            self.prose(_TAG.sub("", line).strip() if "<" in line else line)
        self.previous = line

    def open(self, fence: str, info: str) -> None:
        self.fence = fence
        is_language = " " not in info and len(info) < 20
        self.blocks.append(Block(info.lower() if is_language else "", self.lead_in))
        self.lead_in = ""
        if not is_language:  # People start the block's text on the fence's own line.
            self.add(info)

    def close(self) -> None:
        self.fence = ""
        self.blocks.append(Block(None))

    def code(self, line: str) -> None:
        closes = line.endswith(self.fence)
        self.add(line.removesuffix(self.fence).rstrip(self.fence[0]) if closes else line)
        if closes:
            self.close()

    def prose(self, line: str) -> None:
        if heading := _HEADING.fullmatch(line):
            self.heading = heading[heading.lastindex or 0].lower()
        self.lead_in = line.lower() or self.lead_in
        self.add(line)

    def add(self, line: str) -> None:
        if line:
            self.blocks[-1].lines.append(Line(line, self.heading, self.is_trace(line)))

    def is_trace(self, line: str) -> bool:
        if _TRACE_START.match(line) or self.previous.startswith('File "'):  # Python prints the source below a frame.
            return True
        sign = _TRACE_WORDS.search(line, 0, 600)
        # A sentence that quotes a message is still a person's, and may name a version or a command.
        return sign is not None and (bool(self.fence) or not _SENTENCE.match(line, 0, sign.start()))


def _lines(text: str) -> Iterator[str]:
    """With a shell's continued lines joined."""
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT // 2]}\n{text[-_MAX_TEXT // 2 :]}"
    text = _COLOUR.sub("", _without_comments(text.removeprefix("\ufeff"))).replace("\xa0", " ")
    held = ""
    for raw in text.splitlines():
        prefix = _PREFIX.match(raw)
        line = held + raw[prefix.end() if prefix else 0 :].rstrip()
        if line.endswith(" \\") and len(line) < _MAX_LINE:
            held = line[:-1]
        else:
            held = ""
            yield line[:_MAX_LINE]
    yield held


def _without_comments(text: str) -> str:
    """Templates keep their instructions, example commands and versions among them, in HTML comments."""
    first, *rest = text.split("<!--")
    return first + "".join(piece.split("-->", 1)[-1] for piece in rest)
