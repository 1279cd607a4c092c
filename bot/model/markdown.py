"""Reads GitHub's Markdown: its blocks, its HTML comments, and what an author says rather than quotes or pastes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_COMMENT = 2_000  # An opening mark with no end this near is part of a log or a program.
_BACKTICKS = re.compile(r"`+")
_MARKUP = re.compile(
    r"\\[\\`<]|`+|<!--|-->"
    r"|<(?P<closes>/?)(?P<tag>details|blockquote|pre|code|script|style|textarea)(?=[\s>/]|$)(?: *>)?",
    re.IGNORECASE,
)
_MAIL_HEADER = re.compile(r"(?i)-{2,} ?(?:original|forwarded) message|(?:from|von|de): .{0,200}@")
_MAIL_ATTRIBUTION = re.compile(r"(?:^|\d.{0,120} |> )(?:wrote|schrieb .{1,100}|a écrit ?|escribió|写道)[:：] *$")
_GAP = "    "  # Stands for hidden text. It is wide enough that what follows does not start a line.


def without_comments(text: str) -> str:
    """Templates keep their instructions and examples in HTML comments. The other lines keep their numbers."""
    first, *rest = text.split("<!--")
    parts = [first]
    for part in rest:
        end = part.find("-->", 0, MAX_COMMENT)
        parts.append(f"<!--{part}" if end < 0 else "\n" * part.count("\n", 0, end) + part[end + 3 :])
    return "".join(parts)


def block_tokens(markdown: str, *, html: bool) -> Iterator[tuple[Token, bool]]:
    """Each of markdown-it's block tokens, and whether it is quoted. Without `html`, a tag hides no fence."""
    quotes = 0
    for token in _parser(html).parse(markdown):
        quotes += token.nesting if token.tag == "blockquote" else 0
        yield token, quotes > 0


@cache
def _parser(html: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt  # Imported late: reading a log needs only `without_comments`.

    # Only blocks are parsed: markdown-it's inline rules take quadratic time on some texts.
    return MarkdownIt("commonmark", {"html": html}).disable(["inline", "reference", "lheading"])


def own_lines(markdown: str, code_span: Callable[[str], str] = str) -> list[str]:
    """The lines outside code blocks, quotations, `<details>`, HTML comments and the mail that a reply repeats.

    Each code span is put on one line and passed, with its backticks, through `code_span`.
    """
    lines = re.split(r"\r\n?|\n", markdown.removeprefix("\ufeff"))
    lines = lines[: _end_of_reply(lines)]
    reader = _Inline(code_span)
    return [line for block in _unquoted_blocks(lines) for line in (*reader.visible(block).split("\n"), "")]


def _end_of_reply(lines: list[str]) -> int:
    """Some mail programs repeat the message that they answer without marking it with `>`."""
    filled = [(index, line[:400]) for index, line in enumerate(lines) if line.strip()]
    in_fence = False
    for (index, line), (_, following) in pairwise(filled):
        in_fence ^= line.startswith(("```", "~~~"))
        attributes = _MAIL_ATTRIBUTION.search(line) and not following.lstrip().startswith((">", "```"))
        if not in_fence and not line.startswith(">") and (attributes or _MAIL_HEADER.match(line)):
            return index
    return len(lines)


def _unquoted_blocks(lines: list[str]) -> Iterator[str]:
    for token, is_quoted in block_tokens("\n".join(lines), html=True):
        if not is_quoted and token.map and token.type in ("inline", "html_block"):
            yield "\n".join(lines[token.map[0] : token.map[1]])


class _Inline:
    """Reads blocks in order, since an element or a comment may open in one and close in another."""

    def __init__(self, code_span: Callable[[str], str]) -> None:
        self.code_span = code_span
        self.open_elements: Counter[str] = Counter()
        self.in_comment = False

    @property
    def is_hidden(self) -> bool:
        return self.in_comment or self.open_elements.total() > 0

    def visible(self, block: str) -> str:
        span_ends = _span_ends(block)
        pieces, position = [], 0
        while markup := _MARKUP.search(block, position):
            pieces.append(_GAP if self.is_hidden else block[position : markup.start()])
            span_end = None if self.in_comment else span_ends.get(markup.start())
            position = span_end or markup.end()
            source = block[markup.start() : position]
            text = self.code_span(source.replace("\n", " ")) if span_end else self.follow(markup)
            pieces.append(_GAP if self.is_hidden else text)
        return "".join(pieces) + ("" if self.is_hidden else block[position:])

    def follow(self, markup: re.Match[str]) -> str:
        if self.in_comment or markup[0] == "<!--":
            self.in_comment = markup[0] != "-->"
        elif tag := (markup["tag"] or "").lower():
            self.open_elements[tag] = max(self.open_elements[tag] + (-1 if markup["closes"] else 1), 0)
        else:
            return markup[0]
        return _GAP


def _span_ends(block: str) -> dict[int, int]:
    """For each run of backticks, where the next run of the same length ends."""
    ends, next_end = {}, dict[int, int]()
    for run in reversed(list(_BACKTICKS.finditer(block))):
        if len(run[0]) in next_end:
            ends[run.start()] = next_end[len(run[0])]
        next_end[len(run[0])] = run.end()
    return ends
