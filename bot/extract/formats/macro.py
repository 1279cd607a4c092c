"""A project's own assertion macro, told by its parts: a word such as "failed", a condition and a source position."""

from __future__ import annotations

import re

from bot.extract.passage import Format, Passage
from bot.extract.positions import Position, first_position, last_position
from bot.extract.stacks import crash_stack, read_stack
from bot.model.failure import Failure, Frame

_NOUN = r"assert(?:ion)?|check|verif(?:y|ication)|require(?:ment)?|ensure|invariant|(?:pre|post)?condition|contract"
_VERDICT = r"(?:has |is )?(?:fail(?:ed|ure|s)?|violat(?:ed|ion)|not (?:met|satisfied))"
HEADER = re.compile(
    rf"(?<![a-z])(?:(?P<noun>{_NOUN})(?:[ _]?{_VERDICT}\b|(?P<inner>[ (:].{{1,400}}?) {_VERDICT}\b)"
    rf"|failed (?P<late_noun>{_NOUN})\b|(?-i:ASSERT(?:ION)?)(?=: ))",
    re.IGNORECASE,
)
NOT_AT_RUN_TIME = re.compile(
    r"static[ _]assert|(?:warning|note): |\berror(?: C\d++|\[E\d++\])|CRITICAL \*\*|AssertionError"
)
SOURCE_FILE = re.compile(r"\.(?:[ch](?:c|h|pp|xx|\+\+)?|C|cu|cuh|mm?|in[cl]|ipp|tcc|def|rs|zig|d|swift|[fF]90)$")
# The words and marks that hold the parts together.
GLUE_BEFORE = re.compile(r"(?:(?:^|[\s,.;])(?:at|in|on|from|file|File|location|source):?|[\s,;:@|-]|[(\[\"](?=\s*$))$")
GLUE_AFTER = re.compile(r"(?:[\s,.;:\])!-]|\"(?=[:,\s]|$))*+")
FUNCTION = re.compile(
    r"(?:in |function |func(?:tion)?[:=] ?)*+['`]?(?P<name>[A-Za-z_~][\w:~<>]*+)(?:\(\))?'?[:,.)\]]*+$"
)
CODE_LIKE = re.compile(r"[=<>!&|(_]|\w\.\w|[a-z][A-Z]|^\W*+\w++\W*+$|^[\"'`]")
PROSE = re.compile(r"\b(?:[Tt]he|[Tt]his|an?|I|[Ww]e|my|that|same) (?:\w++ )?$")
FIELD = re.compile(r"\s*+(?:Expression|Condition|Expr|Assertion)\s*+: *+(.+)", re.IGNORECASE)


def parse(passage: Passage) -> Failure | None:
    header = passage.header
    if NOT_AT_RUN_TIME.search(header.string, 0, header.end() + 5) or PROSE.search(passage.head[-40:]):
        return None
    tail = header.string[header.end() :]
    function = None
    if position := _in_source(first_position(tail)):
        before, after = _trimmed(tail[: position.start]), _trimmed(tail[position.end :])
        named = FUNCTION.match(after) if before or header["inner"] else None
        function, tail = (named["name"], before) if named else (None, f"{before} {after}")
    elif position := _in_source(last_position(passage.head)):
        function = _trimmed(passage.head[position.end :]).rpartition(": ")[0] or _function_in(
            passage.head[position.end :]
        )
        passage.begin_at(position.start)
    condition = " ".join(filter(None, (_trimmed(header["inner"] or ""), _trimmed(tail))))
    if header["inner"] and not CODE_LIKE.search(header["inner"].strip()):
        return None
    place = position.frame(function) if position else None
    if not (place and condition):
        place, condition = _on_next_lines(passage, place, condition)
    if (
        not place
        or not condition
        or not (CODE_LIKE.search(condition[:200]) or ":" in header.string[header.end() :][:2])
    ):
        return None
    noun = (header["noun"] or header["late_noun"] or "assert").lower()
    tool = "assert" if noun.startswith("assert") else "check"
    return Failure(tool, "assertion", condition, crash_stack(read_stack(passage)), place)


def _in_source(position: Position | None) -> Position | None:
    return position if position and SOURCE_FILE.search(position.file) else None


def _trimmed(text: str) -> str:
    glue = GLUE_AFTER.match(text)
    text = text[glue.end() :] if glue and not text.lstrip(": ").startswith(("!", "-")) else text.lstrip(": ")
    for _ in range(12):
        if not (end := GLUE_BEFORE.search(text, max(len(text) - 12, 0))):
            break
        text = text[: end.start()]
    return text


def _function_in(text: str) -> str | None:
    """What stands between a position and the macro's words: a function, a log level, or part of the macro's name."""
    named = FUNCTION.match(_trimmed(text))
    if named:
        return (
            None
            if named["name"].upper() == named["name"] or named["name"].lower() in ("error", "fatal")
            else named["name"]
        )
    return _trimmed(text) if "(" in _trimmed(text) else None


def _on_next_lines(passage: Passage, place: Frame | None, condition: str) -> tuple[Frame | None, str]:
    """Some macros give each part a line: WebKit puts the position below, and others label their fields."""
    for line in passage.ahead(3):
        position = None if place else _in_source(first_position(line))
        if position and len(line[: position.start].split()) < 3 and not line.lstrip().startswith("#"):
            place = position.frame(_function_in(line[position.end :]))
        elif not condition and (field := FIELD.match(line)):
            condition = field[1]
        else:
            continue
        passage.keep()
        if place and condition:
            break
    return place, condition


ANCHORS = (
    r"(?i)(assert|assertion|check|verify|verification|require|requirement|ensure|invariant|condition|contract)[ _]?(failed|failure|violated|violation)([^\"]|$)",
    r"(?i)failed (assert|check|invariant|precondition)",
    r"[\])'`\"] (has )?(failed|FAILED|violated)",
    r" failed (at|in|on) ",
    r"ASSERT(ION)?: ",
)
FORMATS = (Format(ANCHORS, HEADER, parse, interrupts=False),)
