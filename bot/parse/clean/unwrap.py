"""Undoes what terminals, loggers, HTML and Markdown did to a report's characters."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator

from stringzilla import contains, find_first_of  # Ten times as fast as `in`, which shows in a log.

from bot.model.markdown import without_comments
from bot.parse.patterns import regex

# The escape character may be itself, spelled out, or replaced by whatever stood in for it in a paste.
_ESCAPE = r"(?:\x1b|\^\[|\\x1[bB]|\\u001[bB]|\\033|\\e|#033|␛|\ufffd|←|<0x1[bB]>|ESC)"
COLOUR = regex(rf"{_ESCAPE}(?:\[[0-9;:?]{{0,40}}+[mKGHJ]|\(B)|\x1b\]8;[^\x07\x1b\n]{{0,400}}+(?:\x07|\x1b\\)")
COLOUR_LEFTOVER = regex(r"\[(?:[0-9][0-9;]{0,20}+m(?![s\]]\W)|[mK](?=\[[mK0-9])|[mK](?<=m\[[mK]))")
CONTROLS = "".join(map(chr, (*range(0x09), *range(0x0E, 0x20), 0x7F)))
INVISIBLE = regex(f"[{CONTROLS}\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\xad]")
ODD_SPACE = regex("[\xa0\u2002-\u200a\u202f\u3000\x0b\x0c]")
ENTITY = regex(r"&(?:amp;){0,3}(lt|gt|amp|quot|apos|nbsp|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});")
TAG = regex(
    r"<(?:/(?:pre|code|span|font|details|summary|b|p|div|td|tr|strong|blockquote)"
    r"|(?:pre|code|span|font|div) [a-z-]{2,12}=[^<>\n]{0,300}+|(?<!\w<)(?:pre|code|details|summary|b|p|td|tr))>"
)
# GitHub turns a frame's number into a link to the issue of that number.
LINKED_NUMBER = regex(
    r"\[(?:[\w./-]{1,80})?(#\d{1,4})\]\(https://[^\s()]{1,200}+\)"
    r"|https://github\.com/[\w.-]++/[\w.-]++/(?:issues|pull)/(\d{1,3})(?= +0x)"
)
# A log copied from the page of GitHub Actions has each line's number above it, or a link with that number.
LINE_NUMBER = regex(r"\n\d{1,6}+(?=\n[^\n]*+\n\d{1,6}+\n)")
LINE_LINK = regex(r"\[\d{1,6}+\]\(https://[^\s()#]{1,200}+#step:\d++:\d++\)")
STYLED_LINE = regex(r"^(?:`([^`\n]++)`|\*\*([^*\n]++)\*\*)$", re.MULTILINE)
# A carriage return as pagers show it, the right side of a box, and Markdown's line break.
LINE_ENDINGS = ("^M\n", "│\n", "\\\n")
BLOCK_END = regex(r"</(?:div|p|tr)>(?=<)")
MARKDOWN_ESCAPE = regex(r"\\([_*<>#\[\]`~=|])")
MARKDOWN_ESCAPED = regex(r"\\(?:#\d|_\\_|[<\[*=])|[a-z]\\_[a-z]++\\_|^[^\\]*+(?:\\_[^\\]*+)++$")
LINE_BREAK = regex(r"\r|<br ?/?>|%0A|#015#012|#012(?! pc )|[\u2028\u2029\x85]|(?<=[^`\s])(?=```\s*+$)")
CONDITION = regex(r"(?:[Aa]ssert|ASSERT|CHECK|[Cc]heck failed)(.*)")
STRING_CLOSES = regex(r'[^"\n]{0,80}+"(?!\w)')
ESCAPED_CONDITION = regex(r"&amp;&amp;|&quot;|&#| &[lg]t;=? |-&gt;")

# A Windows path has "\n" too, but a lower-case letter follows it.
ESCAPED_NEWLINE = regex(r"\\n(?![a-z_])")
DEBUGGER_STRING = regex(r'= ?0x[0-9a-f]++ (?:<[^<>]{0,100}+> )?"')
STRING_END = regex(r"\\n'$")
NEXT_IN_LIST = regex(r"""\\n['"], b?['"]""")
LOGGED_STRING = regex(r"(?:(?<=\w: )b?|(?<=\w=)b?|(?<=: )\[|(?<!\w)b)(['\"])")
STRING_ESCAPE = regex(r"\\(u[0-9a-fA-F]{4}|[nrt\"'\\/])")
STRING_ESCAPES = {"n": "\n", "r": "", "t": "\t"}
MESSAGE_KEYS = frozenset({"log", "msg", "message", "@message", "output", "text", "line", "textpayload", "body"})


def plain_text(text: str) -> str:
    """The text without colours, markup and invisible characters. Every line stays the line that it was.

    It must hold no lone surrogate, and a decoded text has none.
    """
    text = text.replace("\r\n", "\n") if "\r" in text else text
    if "<" in text:
        text = TAG.sub(lambda tag: tag[0] if _is_literal(tag) else "", BLOCK_END.sub("\r", without_comments(text)))
    if "&" in text and ";" in text:
        text = ENTITY.sub(lambda entity: entity[0] if _is_literal(entity) else _character(entity), text)
    if "\x1b" in text or contains(text, "[m") or COLOUR_LEFTOVER.search(text):
        text = COLOUR_LEFTOVER.sub("", COLOUR.sub("", text))
    text = _without_decoration(text)
    if not text.isascii():
        return ODD_SPACE.sub(" ", INVISIBLE.sub("", text))
    return text if find_first_of(text, CONTROLS) < 0 else INVISIBLE.sub("", text)


def _without_decoration(text: str) -> str:
    if contains(text, "github") or contains(text, "]("):
        text = LINKED_NUMBER.sub(lambda link: link[1] or f"#{link[2]}", LINE_LINK.sub("", text))
    if contains(text, "`\n") or contains(text, "*\n"):
        text = STYLED_LINE.sub(lambda line: line[1] or line[2], text)
    for ending in LINE_ENDINGS:
        text = text.replace(ending, "\n") if contains(text, ending) else text
    return LINE_NUMBER.sub("\n", text)


def _is_literal(markup: re.Match[str]) -> bool:
    """Whether it stands in a string of a failed condition that is not itself escaped."""
    before = markup.string[max(markup.start() - 300, 0) : markup.start()].rpartition("\n")[2]
    condition = CONDITION.search(before) if '"' in before and before.count("<br") < 2 else None
    if not condition or not condition[1].count('"') % 2 or ESCAPED_CONDITION.search(condition[1]):
        return False
    return bool(STRING_CLOSES.match(markup.string, markup.end()))


def _character(entity: re.Match[str]) -> str:
    return html.unescape(f"&{entity[1]};").replace("\n", "\r")


def may_hide_lines(text: str) -> bool:
    return not text.isascii() or any(contains(text, sign) for sign in ("\r", "\\", '{"', "<br", "%0A", "#01", "```"))


def hidden_lines(line: str) -> list[str]:
    """The lines that a log record, a string literal or a web page packed into one."""
    if '{"' in line and (strings := _record_strings(line)):
        line = plain_text("\n".join(strings))
    elif "\\" in line:
        line = _unescaped(line)
    if "#012" in line:
        line = line.replace("#011", "\t")
    return LINE_BREAK.sub(
        lambda end: end[0] if end[0][:1] == "<" and _is_literal(end) else "\n", line.rstrip("\r")
    ).split("\n")


def _unescaped(line: str) -> str:
    is_string = line.count("\\n") > 1 or STRING_END.search(line[-8:]) or (line[:2], line[-3:]) == ('b"', '\\n"')
    if not is_string or not ESCAPED_NEWLINE.search(line) or _is_source_string(line):
        return MARKDOWN_ESCAPE.sub(r"\1", line) if MARKDOWN_ESCAPED.search(line) else line
    # A logged string's first line is no more behind a prefix than its others are.
    if opening := LOGGED_STRING.search(line, 0, line.index("\\n")):
        line = f"{line[: opening.start()]}\n{line[opening.end() :].removesuffix(opening[1])}"
    return plain_text(STRING_ESCAPE.sub(_escaped_character, NEXT_IN_LIST.sub(r"\\n", line)))


def _is_source_string(line: str) -> bool:
    return line.rstrip().endswith(('");', '";')) or "%s" in line or bool(DEBUGGER_STRING.search(line))


def _escaped_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] == "u":
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    return STRING_ESCAPES.get(code, code)


def _record_strings(line: str) -> list[str]:
    try:
        record = json.loads(line[line.index('{"') :])
        return [text.encode(errors="replace").decode().removesuffix("\n") for text in _messages(record)]
    except (ValueError, RecursionError):
        return []


def _messages(record: dict[str, object]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _messages(value)
        elif isinstance(value, str) and ("\n" in value or key.lower() in MESSAGE_KEYS or value.count(" ") > 3):
            yield value
