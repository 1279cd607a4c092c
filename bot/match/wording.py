"""Takes a message apart: the condition that failed, the words that its author wrote, and what it is about.

Values, and the names of the reporter's own types and variables, are dropped: they differ in every report of one bug.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from bot.model.knowledge import read_data

# The sentence that its author wrote comes first. A long tail is a dump of the reporter's data.
_MAX_WORDS = 24

_ANNOUNCEMENT = re.compile(
    r"(?:.{0,60}?\b(?:check|assert|assertion) failed: ?|assert(?:ion)?:? (?=[`'\"])|assertion (?!failed))",
    re.IGNORECASE,
)
_CONDITION_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|<[\w:]+>|\w+|->|::|[=!<>]=|&&|\|\||[:.,] |\S')
_COMPARISONS = frozenset(("==", "!=", "<=", ">=", "<", ">", "!", "||"))
_SPELLINGS = {"NULL": "null", "nullptr": "null", "__null": "null", "false": "0"}
_INFIX_WORDS = frozenset(("and", "or", "not", "as", "in", "is", "sizeof"))
_COMPARED_VALUES = re.compile(r" ?\([^()]{0,200} vs\.? [^()]{0,200}\)")
# Before Rust 1.73, `assert_eq!` printed its explanation after the values.
_LEADING_VALUES = re.compile(r"\s{1,20}+\(?left: `[^`]*+`,\s++right: `[^`]*+`\)?(?=: |$)")
_DUMPED_VALUES = re.compile(r"\sleft: |\n *(?:In function|note): ")
_TEST_VALUES = re.compile(
    r"""(?:Which is|Actual|actual|with expansion):.*|"[^"\n]*+"|'[^'\n]*+'|(?s:\n *\+ +where .*)"""
)
_PROSE_TOKEN = re.compile(
    r"""(?P<quoted>`[^`']{0,300}+'(?!\w)|`[^`]{0,600}+`|"[^"]{0,600}+"|(?<!\w)'[^']{0,300}+'(?!\w)|‘[^’]{0,300}+’)"""
    r"|(?<=[&< ])'\w++"  # A lifetime.
    r"|(?P<word>[\w%@$#/\\]++(?:(?:::|[.'-])[\w/\\]++)*+)|->|=>|(?P<open>[(\[{]|<(?![ =]))|(?P<close>[)\]}]|(?<! )>)"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:['-][a-z]+)*")
_OPCODE = re.compile(r"\w*ISD::\w+|G_[A-Z_]+|%?llvm\.[\w.]+")
_NAME = re.compile(r"[A-Za-z_][\w:.]*")


@dataclass(frozen=True, slots=True)
class Wording:
    condition: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()  # An opcode, an intrinsic, an attribute: another subject is another bug.
    details: tuple[str, ...] = ()  # The project's own names, such as an enum's variant: they may vary within one bug.


@cache
def knowledge() -> dict[str, Any]:
    return read_data(__file__, "messages")


def read_wording(message: str, *, is_source: bool) -> Wording:
    """`is_source`: the message starts with a condition, even if nothing announces it."""
    message = _LEADING_VALUES.sub("", message, count=1)
    for form in knowledge()["forms"]:
        if hit := re.match(form["pattern"], message):
            detail = hit.groupdict().get("detail")
            return Wording((), tuple(form["words"].split()), (hit["subject"],), (detail,) if detail else ())
    text = _COMPARED_VALUES.sub(" : ", _DUMPED_VALUES.split(message, maxsplit=1)[0])
    announced = _ANNOUNCEMENT.match(text)
    if not announced and not is_source:
        return _mask(text)
    condition, literals, rest = _split_condition(text[announced.end() if announced else 0 :])
    masked = _mask(rest.removeprefix("failed"))
    return replace(masked, condition=tuple(condition), words=read_literal(literals).words + masked.words)


def read_literal(text: str) -> Wording:
    """For a text in which nothing was filled in at run time. Markdown may have eaten what looked like a tag."""
    return Wording(words=tuple(re.findall(r"\w+", re.sub(r"<\w+>", "", text).lower())[:_MAX_WORDS]))


def read_expectation(message: str) -> Wording:
    """A failed test prints the source of what it checked, which is kept, among the values that it got."""
    source = " ".join(piece for piece in _TEST_VALUES.sub(" ", message).split() if not set(piece) & set("/\\"))
    return Wording(words=tuple(word for word in re.findall(r"\w+", source) if not re.search(r"\d", word))[:_MAX_WORDS])


def _split_condition(text: str) -> tuple[list[str], str, str]:
    """The names and comparisons of the expression at the start, its string literals, and the prose after it."""
    condition: list[str] = []
    literals, depth, after_operand = "", 0, False
    for hit in _CONDITION_TOKEN.finditer(text):
        token = hit[0]
        is_operand = (token[0].isalnum() or token[0] in '_"') and token not in _INFIX_WORDS
        if depth <= 0 and ((is_operand and after_operand) or token in (": ", ". ", ", ")):
            return condition, literals, text[hit.start() :]
        if token[0] == '"':
            literals += f" {token}"
        elif is_operand or token in _COMPARISONS:
            condition.append(_SPELLINGS.get(token, token))
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        after_operand = is_operand or token in (")", "]", "}") or (after_operand and token in ("`", "'"))
    return condition, literals, ""


def _mask(text: str) -> Wording:
    masking = knowledge()["masking"]
    words: list[str] = []
    subjects: list[str] = []
    details: list[str] = []
    depth, previous = 0, ""
    for hit in _PROSE_TOKEN.finditer(text):
        depth = max(depth + bool(hit["open"]) - bool(hit["close"]), 0)
        token = hit["word"] or (hit["quoted"] or "  ")[1:-1]
        if depth or not token or len(words) == _MAX_WORDS:
            continue
        is_plain = bool(hit["word"] and _PLAIN_WORD.fullmatch(token))
        is_named = not is_plain or not text[hit.end() : hit.end() + 2].strip(" .!")  # Not just the sentence going on.
        if _OPCODE.fullmatch(token) or (previous in masking["subject_nouns"] and is_named and _NAME.fullmatch(token)):
            subjects.append(token.lstrip("%"))
        elif previous in masking["value_nouns"] or token in masking["type_words"] or _is_assigned(text, hit):
            pass
        elif hit["word"] and _NAME.fullmatch(token) and not previous and not is_plain:
            words.append(token.lower())  # A message often opens with its function or its exception.
        elif hit["word"] and _is_projects_name(token, text[hit.end() : hit.end() + 2]):
            details.append(token)
        elif is_plain and (token[0].islower() or not previous or _opens_sentence(text, hit)):
            words.append(token.lower())
        previous = token.lower() if is_plain else "?"
    return Wording((), tuple(words), tuple(subjects), tuple(details[:1]))


def _is_assigned(text: str, hit: re.Match[str]) -> bool:
    """The value in `name=value`, unless it is one of the project's own names."""
    return text.endswith("=", 0, hit.start()) and hit[0].islower()


def _is_projects_name(token: str, following: str) -> bool:
    """A constant in capitals, or the variant with which a dumped value starts."""
    is_constant = len(token) > 3 and token.isupper() and token[0].isalpha() and token.isidentifier()
    return is_constant or (token[0].isupper() and token.isalpha() and following.startswith(("(", " {")))


def _opens_sentence(text: str, hit: re.Match[str]) -> bool:
    """A capital anywhere else starts the name of the reporter's type."""
    after_stop = text[max(hit.start() - 2, 0) : hit.start()] in (". ", "! ", ": ", '" ')
    return after_stop and len(hit[0]) > 1 and text[hit.end() : hit.end() + 2].strip().islower()
