"""Shows a reply as GitHub would. Only the few tags that replies use become markup; any other HTML stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from bot.reply import markers

_FOLD = re.compile(r"<details><summary>([^<>\n]*)</summary>|</details>")
_ISSUE = re.compile(r"(?<![\w/&])#([1-9][0-9]{0,8})\b")
_SMALL_PRINT = ("<sub>", "</sub>")
_BOXES = {"[ ] ": " disabled", "[x] ": " disabled checked"}


def as_html(reply: str, repository_url: str = "") -> Markup:
    """`#12` leads into the repository at `repository_url`. Without one, it stays text."""
    return Markup(_MARKDOWN.render(reply.removeprefix(markers.REPLY), {"repository_url": repository_url}))


def _mark_up(state: StateCore) -> None:
    """Finds what GitHub adds to CommonMark: task boxes, and references outside links."""
    for opening, token in zip(state.tokens, state.tokens[2:], strict=False):
        words = token.children[0] if token.children and token.children[0].type == "text" else None
        if opening.type == "list_item_open" and words and token.content[:4] in _BOXES:
            opening.attrSet("class", "task")
            words.meta["box"], words.content = _BOXES[token.content[:4]], words.content[4:]
    for token in state.tokens:
        in_link = False
        for previous, child in pairwise(token.children or ()):
            in_link = child.meta["in_link"] = {"link_open": True, "link_close": False}.get(previous.type, in_link)
            if previous.type == "link_open":
                previous.attrSet("rel", "nofollow noreferrer")


def _text(_: RendererHTML, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
    token, repository_url = tokens[at], env["repository_url"]
    box = f'<input type="checkbox" aria-label="Given"{token.meta["box"]}> ' if "box" in token.meta else ""
    if token.meta.get("in_link") or not repository_url:
        return box + str(escape(token.content))
    reference = partial(Markup('<a href="{0}/issues/{1}">#{1}</a>').format, repository_url)
    pieces = _ISSUE.split(token.content)
    return box + "".join(reference(piece) if n % 2 else escape(piece) for n, piece in enumerate(pieces))


def _html_block(_: RendererHTML, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
    html = tokens[at].content.strip()
    return f"{html}\n" if _FOLD.fullmatch(html) else f"<p>{escape(html)}</p>\n"


def _html_inline(_: RendererHTML, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
    html = tokens[at].content
    return html if html in _SMALL_PRINT else str(escape(html))


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.startswith(("https://", "http://"))


_MARKDOWN = _WebLinksOnly("commonmark", {"breaks": True}).disable("image")
_MARKDOWN.core.ruler.push("github", _mark_up)
_MARKDOWN.add_render_rule("text", _text)
_MARKDOWN.add_render_rule("html_block", _html_block)
_MARKDOWN.add_render_rule("html_inline", _html_inline)
