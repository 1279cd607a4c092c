"""A failure that a person quotes in a sentence or a title, or that a program's own hook rewords."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import FENCE, Format, LineCursor, Rank
from bot.parse.patterns import regex
from bot.parse.stacks.positions import first_position
from bot.parse.stacks.signals import SIGNAL

MET = regex(r"(?i)\b(?:trigger|hit|fail|fire[sd]|trip|crash|abort|die[sd]|g[eo]t|throw|raise|r[au]n\w* into|violat)")
NOT_MET = regex(
    r"(?i)\b(?:would|should|could|might|will|if|unless|never|not|add(?:s|ed|ing)?|remov\w++|static|expect\w*+)\b|n't\b"
)
TAGS = regex(r"(?:\s*+(?:\[[^\]]{1,40}+\]|[\w+-]{1,30}+:))*+\s*+$")
ASSERTION = regex(
    r"(?<![\w.])[Aa]ssert(?:ion)?(?: (?:fail\w*+|error|on|with|in [\w:.()]++))*+(?::? ++|:)"
    r"(?:(?P<quote>[`\"“'‘])|(?<=: )(?=\S))"
)
CLOSING = {"`": "`'", '"': '"', "“": "”", "'": "'", "‘": "’"}
EXPLAINED = regex(r"""(?<=`)(?P<condition>[^`]{1,600}? && "[^`]{1,600}")(?=[`']|$)""")
CALL = regex(r"(?<![\w.])assert ?\((?P<condition>.{1,600})\)")
THIS_ASSERTION = regex(r"(?i)\b(?:this|that|following|above|the) assert(?:ion)?\b")
QUOTED = regex(
    r"""[Cc]rash(?:e[sd]|ing)? (?:on|with):? [`"“](?P<message>[A-Za-z][\w'-]*+(?:,? [\w'()-]++){3,}+[.!]?)[`"”]"""
)
CODE_LIKE = regex(r"[=<>!&|(]|\w(?:\.|::|_)\w")
PANIC = regex(r"(?<![\w:/.-])(?:[Pp]anic(?:ked)?|PANIC(?:KED)?)(?=[:!\]]? .{0,2000}?\.rs\b)")


def _reports(sentence: str) -> bool:
    return bool(MET.search(sentence)) and not NOT_MET.search(sentence)


def _assertion(condition: str) -> Failure:
    return Failure("assert", "assertion", condition)


def _whole_sentence(cursor: LineCursor) -> str:
    """The words before the header, which become part of the excerpt since they say that it was met."""
    start = max(cursor.head.rfind(". ") + 1, len(cursor.head) - 200, 0)
    before = cursor.head[start:]
    cursor.begin_at(start)
    return before


def parse_assertion(cursor: LineCursor) -> Failure | None:
    header = cursor.header
    before, rest = _whole_sentence(cursor), header.string[header.end() :][:2000]
    condition, after = rest, ""
    if quote := header["quote"]:
        end = rest.find(quote) if quote == "`" or rest.count(quote) == 1 else -1
        end = max(map(rest.rfind, CLOSING[quote])) if end < 0 else end
        condition, after = (rest[:end], rest[end + 1 :]) if end > 0 else (rest, "")
    elif not (CODE_LIKE.search(rest) and "fail" in header[0] and TAGS.match(before)):
        return None
    if header[0].startswith("assertion '") or not (
        CODE_LIKE.search(condition) or " " in condition or "fail" in after[:8]
    ):
        return None  # GLib logs the first and carries on.
    is_heading = TAGS.match(before) and header[0].startswith("Assertion") and len(after.strip(" .")) < 2
    if not (is_heading or _reports(f"{before} {header[0]} {after.partition('. ')[0][:30]}")):
        return None
    return _assertion(condition.removesuffix(" failed.").rstrip("'"))


def parse_explained(cursor: LineCursor) -> Failure | None:
    """`condition && "why"` is an assertion's by its shape."""
    after = cursor.header.string[cursor.header.end() :]
    return _assertion(cursor.header["condition"]) if _reports(f"{_whole_sentence(cursor)} {after[:20]}") else None


def parse_call(cursor: LineCursor) -> Failure | None:
    """The assertion's line of source, beside a sentence that says that it fails."""
    before = _whole_sentence(cursor)
    if _reports(before) and before.endswith("`"):
        return _assertion(cursor.header["condition"].partition(")`")[0])
    if before.strip():
        return None
    for lines in (cursor.behind(2), cursor.ahead(2)):
        sentence = next((line for line in lines if not FENCE.match(line)), "")[:300]
        if THIS_ASSERTION.search(sentence) and _reports(sentence) and not re.match(r"\s*+(?://|/?\*|#)", sentence):
            cursor.keep()
            return _assertion(cursor.header["condition"])
    return None


def parse_quoted(cursor: LineCursor) -> Failure | None:
    message = cursor.header["message"]
    if SIGNAL.search(message) or NOT_MET.search(_whole_sentence(cursor)):
        return None
    return Failure("check", "fatal-error", message)


def parse_panic(cursor: LineCursor) -> Failure | None:
    """A panic hook may say anything, but it gives the word, a position in Rust source and the message."""
    line = cursor.header.string[cursor.header.end() :][:2000]
    position = first_position(line)
    if not position or not position.file.endswith(".rs") or re.search(r"\b[a-z]++ [a-z]++ $", cursor.head[-40:]):
        return None
    sides = (line[position.end :], re.sub(r"(?:\b(?:at|in|file|location)\W*+)++$", "", line[: position.start]))
    message = max((side.strip(" :,-()[]") for side in sides), key=len)
    if message.count("`") > 1 and message.endswith("`"):
        message = message[:-1].rpartition(": `")[2].removeprefix("`")
    return Failure("rust", "panic", message, position=position.frame()) if " " in message else None


FORMATS = tuple(
    Format(anchors, header, parse, interrupts=False, rank=Rank.MENTION, is_prose=parse is not parse_panic)
    for anchors, header, parse in (
        (("ssertion ", "ssertion:", "ssert `", 'ssert "', "ssert fail"), ASSERTION, parse_assertion),
        (('"`', "\"'"), EXPLAINED, parse_explained),
        (("assert(", "assert ("), CALL, parse_call),
        (
            tuple(f"{verb} {word}" for verb in ("rash", "rashes", "rashed", "rashing") for word in ("on", "with")),
            QUOTED,
            parse_quoted,
        ),
        (("anic at ", "anic in ", "anic occ", "anic: ", "anic] ", "anicked", "PANIC ", "PANIC:"), PANIC, parse_panic),
    )
)
