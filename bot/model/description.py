"""The words around a failure: an issue's title, and the reporter's input and prose.

They are kept as numbers, which take little room and give no secret away.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from zlib import crc32

from bot.model.failure import Failure

EVERY_TEXT = 1  # The key by which the texts themselves are counted.

_MAX_READ = 20_000
_MAX_WORDS = 100
_WORD = re.compile(r"\b[^\W\d]\w{1,40}+\b")


@dataclass(frozen=True, slots=True)
class Description:
    title: frozenset[int] = frozenset()
    text: frozenset[int] = frozenset()

    @property
    def words(self) -> frozenset[int]:
        return self.title | self.text | {EVERY_TEXT} if self.title or self.text else frozenset()


def describe(title: str, text: str, failures: Iterable[Failure]) -> Description:
    """The failures that `text` shows are compared in their own right. They are left out, with what their tool printed
    after them in the same block, such as a sanitizer's legend.
    """
    traced = {line.strip() for failure in failures for line in failure.excerpt[:_MAX_READ].splitlines()}
    kept, in_block, is_output = [], False, False
    for line in map(str.strip, text[:_MAX_READ].splitlines()):
        if line.startswith(("```", "~~~")):
            in_block, is_output = not in_block, False
        elif line and line in traced:
            is_output = in_block
        elif not is_output:
            kept.append(line)
    rest = "\n".join(kept)
    return Description(word_keys("title", _WORD.findall(title[:_MAX_READ])), word_keys("text", _WORD.findall(rest)))


def word_keys(field: str, words: Iterable[str]) -> frozenset[int]:
    stems = dict.fromkeys(word.lower().removesuffix("s") for word in words)
    return frozenset(crc32(f"{field} {stem}".encode(errors="replace")) for stem in islice(stems, _MAX_WORDS))
