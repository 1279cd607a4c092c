"""One name for a function, however a compiler, a symbolizer or a runtime spelt it."""

from __future__ import annotations

import re
from functools import lru_cache

MAX_NAME = 200
# A qualified name ends long before this; what follows is template arguments.
_MAX_READ = 4_000

_DECORATION = re.compile(
    r"(?:\(anonymous namespace\)|\{anonymous\}|`anonymous[ -]namespace'|<unnamed>|\{impl#\d+\}|impl\$\d+)::"
    r"|\[(?:abi:\w+|[0-9a-f]{8,16})\]"  # A C++ ABI tag or a Rust crate's hash.
    r"|::h[0-9a-f]{16}[a-zA-Z0-9]{0,3}\b"  # A Rust symbol's hash.
    r"|::v\d++\.\d[\w.-]*+$|::closure\.\d++"  # An old one's crate version and closure.
    r"|::(?:closure\$\d+|_\$u7b\$\$u7b\$closure\$u7d\$\$u7d\$)"  # Its closure on Windows, and in old releases.
    r"|\.(?:isra|part|constprop|cold|llvm|lto_priv|__uniq|specialized)\.\d+|\.(?:cold|localalias|abi0)$"  # A clone.
    r"|@@?(?:[A-Z][\w.]*|plt)$"  # A symbol version.
    r"| ?\+ ?(?:0x[0-9a-f]+|[0-9]+)$"
)
_OPERATOR = re.compile(
    r"\boperator(?: ?(?:\(\)|\[\]|<=>|->\*?|<<=?|>>=?|[<>]=?|[-+*/%^&|~!=,]{1,2})| (?:new|delete) ?\[\]| [\w:]+)"
)
# An operator's brackets and spaces are part of its name. They hide among unused characters while the others are read.
_HIDE = {ord(character): 0xE000 + ord(character) for character in "<>()[] *&"}
_REVEAL = {hidden: shown for shown, hidden in _HIDE.items()}
_CALL, _LOCAL = "\x01", "\x02"
_PLAIN = r"[^<>(){}\[\]]*+"
_GROUPS = (
    (re.compile(rf"<{_PLAIN}>|\[{_PLAIN}\]"), ""),
    (re.compile(rf"\({_PLAIN}\)"), _CALL),
    (re.compile(rf"\{{{_PLAIN}\}}"), _LOCAL),
)
_MAX_NESTING = 16
_MAX_WORDS = 16
_NOT_A_NAME = re.compile(r"(?:const|volatile|noexcept|mutable|decltype|__attribute__)?(?:::.*)?")
_CLOSURE = re.compile(rf"(?:::)?[{_CALL}{_LOCAL}].*|::(?:\$_\d|'lambda|'unnamed|`|__l\d).*")
_DOTTED = re.compile(r"(?:[\w.~%@-]+/+)*+([\w%-]+\.(?:\(\*?[\w.\[\]]+\)\.)?[\w.$<>\[\]·-]+)")
_GO_CLOSURE = re.compile(r"(?:\.(?:func|gowrap|deferwrap)\d|-fm$|-range\d).*|\[\.\.\.\]")
_JVM_LAMBDA = re.compile(r"lambda\$(\w+)\$\d+")
_RUST_RECEIVER = re.compile(
    r"(?:[\w:]+::(?=<impl ))?<(?:impl (?:.{1,300}? for )?)?(?:[&*<]|mut |dyn |const )*+([\w:]+)"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=8192)
def short_name(function: str) -> str:
    """The qualified name without arguments, templates, return type, anonymous namespaces or clone suffixes.

    A lambda or a closure takes the name of the function that holds it: its number changes with every edit.
    """
    text = _DECORATION.sub("", " ".join(function[:_MAX_READ].split()))
    if text.startswith(("-[", "+[")):
        name = text[: text.find("]") + 1]
    elif "::" not in text and (dotted := _DOTTED.match(text)):
        name = _JVM_LAMBDA.sub(r"\1", _GO_CLOSURE.sub("", dotted[1]))
    else:
        name = _qualified_name(_with_rust_receiver(text))
    name = name or text
    return name if len(name) <= MAX_NAME else "…" + name[1 - MAX_NAME :]


@lru_cache(maxsize=8192)
def name_parts(function: str) -> tuple[str, ...]:
    """The scopes of `short_name`, outermost first, and then the function itself."""
    name = short_name(function)
    parts = name.split("::") if "::" in name else [part.strip("(*)") for part in name.split(".")]
    return tuple(filter(None, parts)) if len(parts) > 1 and any(parts) else (name,)


def words(identifier: str) -> list[str]:
    """`getNumOperands` and `get_num_operands` are both get, num, operands."""
    return [word.lower() for word in _WORD.findall(identifier)]


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _with_rust_receiver(text: str) -> str:
    """Both `<Type as Trait>::method` and `module::<impl Trait for Type>::method` belong to `Type`."""
    receiver = _RUST_RECEIVER.match(text)
    if not receiver or ">::" not in text:
        return text
    name, rest = receiver[1], text[text.index("<") :]
    if "::" in name:
        return name + rest
    # An implementation for a primitive or for every type is known by its module or its trait.
    trait = re.search(r" as ([\w:]+)", text)
    return text if rest != text else (trait[1] if trait else name) + rest


def _qualified_name(text: str) -> str:
    """The last word outside brackets that an argument list follows, or else the last of all."""
    if "operator" in text:
        text = _OPERATOR.sub(lambda operator: operator[0].translate(_HIDE), text, count=_MAX_NESTING)
    text = text.replace("->", " ").replace("::<lambda", f"{_LOCAL}<").replace("::<", "<")
    for _ in range(_MAX_NESTING):
        before = text
        for group, mark in _GROUPS:
            text = group.sub(mark, text)
        if text == before:
            break
    # What is still open was cut off, or is nested beyond all reason.
    outside = re.split(r"[<({\[]", text, maxsplit=1)[0].replace("*", " ").replace("&", " ").split()[:_MAX_WORDS]
    called = [word for word in outside if _CALL in word]
    for word in reversed(outside + called):
        if not _NOT_A_NAME.fullmatch(name := _CLOSURE.sub("", word)):
            return name.translate(_REVEAL)
    return ""
