"""A frame in a style that no table has: a function's name, and round it only the parts that frames are made of."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bot.model.failure import Frame
from bot.parse.patterns import regex
from bot.parse.stacks.positions import last_position

LONGEST = 2_000
LOG_PREFIX = regex(
    r"(?:\[(?! *+#?\d{1,3} *+\]|<?0x|<)[^\]]{1,80}+\]:? *+|\(EE\) |[-*>|]++ |=>|\d++(?:[-:/T.]\d++){2,}+Z? ++)*+"
)
NUMBER = regex(r"(?:(?:[Ff]rame|[Ss]tack) ?)?[#\[(]? *+#?(\d{1,4}+)(?: *+[\])]:?|[.:#>]|(?=\s))\s*+(?!\d{1,3}\b)")
NUMBER_AFTER_PREFIX = regex(r"[\]:>|] ++(?=#\d{1,3}:? )")
# The JVM's frame, a register's value, or a library as ldd lists it.
NO_FRAME = regex(r"at |[A-Za-z_][\w ]{0,30}+[:=]\s++(?:0x|[0-9a-fA-F]{8})|\S++ (?:=> \S++ )?\(0x\w++\)$")
MARKER = regex(
    r"[\[(](?:(?P<inlined>[Ii]nlined?(?: by| Function| Frame)?)|system|ra|async|thunk|discriminator \d++"
    r"|unknown line"
    r"|[\w -]{1,30} not available|mapped at 0x\w++|0)[\])]:?"
    r"|\(?(?<!\?)\?{2,3}+(?::[?0]){1,2}+[:)]?"
)
OFFSET = regex(r"(?<!\+) ?\+ ?(?:0x[0-9a-fA-F]++|\d++)(?:/0x\w++)?(?: bytes)?")
ADDRESS = regex(
    r"(?:@ ?|\b(?:at|pc|fp|sp|ip|PC|addr)[:=]? ?)?[\[(<]{0,2}(?:ip: )?(?<![\w=])"
    r"(?P<address>0x[0-9a-fA-F]{4,16}+|[0-9a-f]{8}`[0-9a-f]{8}"
    r"|(?=[a-fA-F]*+\d)(?:[0-9a-fA-F]{12,16}+|(?<!\S)[0-9a-fA-F]{8}(?= (?:in |\())))(?!\w)[\])>]{0,2}[:,]?"
)
MODULE = regex(
    r"(?:\b(?:in|at|from|Object) )?(?<![^\s(\[\"])[(\[\"]?"
    r"(?P<module>(?:\.{0,2}/|[A-Za-z]:\\)[^\s()\[\]\",]++|[\w.+-]{1,100}\.(?:so(?:\.\d++)*+|dll|DLL|exe|dylib|node)(?![\w.]))[)\]\"]?"
    r"|(?:^\s*+| )[(\[](?P<bare>[\w.+-]++)(?: [0-9A-F]{8})?[)\]](?=[\s:]|$)| in (?P<last>[\w.+-]++)(?= *+(?:at *+)?$)"
)
GLUE = regex(r"(?:[\s,:@\"']|\[\s*+\]|(?<!\S)\(\s*+\)|(?<![^\s,])(?:in|at|from|Source|-)(?!\S))*+")
GLUE_REVERSED = regex(r"(?:[\s,:@\"'(\[]|\]\s*+\[|\)\s*+\((?!\S)|(?<!\S)(?:ni|ta|morf|-)(?![^\s,]))*+")
BRACKETS = regex(r"<[^<>()]*+>|\([^<>()]*+\)|\{[^{}]*+\}|\[[^\[\]]*+\]")
FUNCTION = regex(
    r"(?:(?P<type>(?:[\w:*&]++(?<!:) ){1,4})?[A-Za-z_~$?*#][\w:.~$?@#!*&]*+(?:[-+*/=<>]{1,2})?(?: const)?|[-+])"
)
UNKNOWN = regex(r"\?*+|[<(]?(?i:unknown|missing)(?: function)?[>)]?")


@dataclass(frozen=True, slots=True)
class LooseFrame:
    frame: Frame
    number: int | None
    address: str | None


def parse_loose_frame(line: str) -> LooseFrame | None:
    """Takes each part out of the line. Two parts must show that it is a frame, and what is left must be a name."""
    text = LOG_PREFIX.sub("", line, count=1)
    if len(text) > LONGEST or (NO_FRAME.match(text) and not NUMBER.match(text)):
        return None
    if after_prefix := NUMBER_AFTER_PREFIX.search(text, 0, 200):
        text = text[after_prefix.end() :]
    number = NUMBER.match(text)
    text = text[number.end() if number else 0 :]
    text, marker = _without(MARKER, text)
    text, offset = _without(OFFSET, text)
    text, address = _without(ADDRESS, text)
    text, place = _without_place(text)
    is_at = " at " in text and bool(place.file or marker)
    rest, module = _without(MODULE, text, count=1)
    # With nothing else left, the last word is the function after all.
    is_name = module and (module["last"] or module["bare"]) and place.file and not _trimmed(rest)
    text, module = (module[module.lastgroup or 0], None) if module and is_name else (rest, module)
    name = _trimmed(text)
    function = None if UNKNOWN.fullmatch(name) else name
    if not (_is_function(name) if function else address or (module and offset)):
        return None
    is_code = "::" in name or (("(" in name or "_" in name) and bool(address or offset))
    is_module = module and (module["module"] or address)  # Any word may stand in brackets.
    is_numbered = number and ("." not in number[0] or address or offset)  # People number their steps with a dot.
    if sum(map(bool, (is_numbered, offset, address, place.file, is_module, is_at, is_code, name and not function))) < 2:
        return None
    binary = module[module.lastgroup or 0] if module else None
    frame = Frame(function, place.file, place.line, binary, inlined=bool(marker and marker["inlined"]))
    return LooseFrame(frame, int(number[1]) if number else None, address["address"] if address else None)


def _without(part: re.Pattern[str], text: str, count: int = 0) -> tuple[str, re.Match[str] | None]:
    found = part.search(text)
    return (part.sub(" ", text, count=count) if found else text), found


def _without_place(text: str) -> tuple[str, Frame]:
    position = last_position(text)
    if not position:
        return text, Frame()
    before, after = text[: position.start], text[position.end :]
    if before.endswith(("(", "[")):
        before, after = before[:-1], after.lstrip().removeprefix(")").removeprefix("]")
    elif after.startswith("(") and after.rstrip().endswith(")"):
        after = after.rstrip()[1:-1]  # `file:line(function)`
    return f"{before} {after}", position.frame()


def _trimmed(text: str) -> str:
    start = GLUE.match(text)
    text = text[start.end() if start else 0 :]
    end = GLUE_REVERSED.match(text[::-1])
    return text[: len(text) - (end.end() if end else 0)]


def _is_function(name: str) -> bool:
    """One word outside brackets. A return type may come first where arguments or a scope show that it is code."""
    outside = name
    for _ in range(12):
        outside, count = BRACKETS.subn("", outside)
        if not count:
            break
    found = FUNCTION.fullmatch(outside.strip().removeprefix("::"))
    return bool(found and (not found["type"] or ("::" in outside and "(" in name) or name.endswith("()")))
