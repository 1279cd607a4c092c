"""Makes a stranger's text inert. GitHub links and notifies nothing inside code, and no backslash stops it elsewhere."""

from __future__ import annotations

import re
from urllib.parse import quote

from bot.model.secrets import redact, without_home

# Control characters, and those that reorder or hide text.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_PIECE = re.compile(r"`([^`]{1,200})`([.,;:!?]*)|(\S+)")
_PLAIN_WORD = re.compile(r"\(?(?:[^\W\d_]+(?:['’/-][^\W\d_]+)*|\d{1,6}(?:\.\d{1,6})*|[-–—])\)?")
_LINKED_WORD = re.compile(r"[0-9a-f]{7,}", re.IGNORECASE)  # GitHub takes it for a commit.
_PLAIN_BRANCH = re.compile(r"[a-z]{1,20}(?:/\d{1,3}\.[\dx]{1,3})?|\d{1,3}\.\d{1,3}")


def line(text: str, most: int = 200) -> str:
    """One line with no secret in it, for places that show no markup at all."""
    flat = " ".join(without_home(redact(_INVISIBLE.sub("", text))).split())
    return flat if len(flat) <= most else flat[: most - 1] + "…"


def code(text: str, most: int = 200) -> str:
    flat = line(text, most) or " "
    fence = "`" * (_longest_run_of_ticks(flat) + 1)
    return f"{fence} {flat} {fence}" if len(fence) > 1 else f"`{flat}`"


def cell(text: str) -> str:
    """A table is split at its bars before code spans are looked for."""
    return code(text.replace("\\|", "\\ |"), 100).replace("|", "\\|")


def block(text: str, most: int) -> str:
    clean = without_home(redact(_INVISIBLE.sub("", text)))
    shown = clean if len(clean) <= most else clean[:most].rpartition("\n")[0] + "\n…"
    fence = "`" * max(3, _longest_run_of_ticks(shown) + 1)
    return f"{fence}text\n{shown}\n{fence}"


def prose(text: str, most: int = 200) -> str:
    """Words stay words, and whatever could be markup, a link or a mention becomes code. Never start a line with it."""
    return " ".join(map(_inert, _PIECE.finditer(line(text, most))))


def branch(name: str) -> str:
    return name if _PLAIN_BRANCH.fullmatch(name) and not _LINKED_WORD.search(name) else code(name, 60)


def link(label: str, url: str) -> str:
    """`label` is Markdown that is already safe."""
    if not url.startswith(("https://", "http://")):
        return label
    return f"[{label}]({quote(redact(url), safe='/:?#&=%+,;@~')})"


def _inert(piece: re.Match[str]) -> str:
    if piece[1]:
        return code(piece[1]) + piece[2]
    word = piece[3].rstrip(".,;:!?…")
    is_plain = not word or (_PLAIN_WORD.fullmatch(word) and not _LINKED_WORD.search(word))
    return piece[3] if is_plain else code(word) + piece[3][len(word) :]


def _longest_run_of_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
