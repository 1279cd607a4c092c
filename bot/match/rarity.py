"""How much it says that two reports share something, given how many of a tracker's bugs share it too."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import log, sqrt

from bot.model.description import EVERY_TEXT

# Counting stops here, so that a lookup costs the same in any tracker. What is this common weighs next to nothing.
MOST_BUGS = 24
MOST_TEXTS = 256
# In a tracker of three issues, a word that all three have is not yet known to be common.
_UNSEEN_TEXTS = 20
# What this many bugs pass through is a helper.
COMMON = 10


@dataclass(frozen=True, slots=True)
class Rarity:
    """Counts for the keys of one report. With no tracker to count in, everything is rare."""

    bugs: Mapping[int, int] = field(default_factory=dict)  # That show a frame, a message or a position.
    texts: Mapping[int, int] = field(default_factory=dict)  # That have a word.

    def of(self, key: int | None) -> float:
        return weight(self.bugs.get(key or 0, 1))

    def is_common(self, key: int | None) -> bool:
        return self.bugs.get(key or 0, 0) >= COMMON

    def cosine(self, ours: frozenset[int], theirs: frozenset[int]) -> float:
        """Only our words were counted. Their other words are taken to be as rare as ours are on average."""
        if not (shared := ours & theirs):
            return 0.0
        most = min(self.texts.get(EVERY_TEXT, 0) + _UNSEEN_TEXTS, MOST_TEXTS)
        squares = {word: weight(self.texts.get(word, 1), most) ** 2 for word in ours}
        agreed, total = sum(squares[word] for word in shared), sum(squares.values())
        return agreed / sqrt(total * (agreed + len(theirs - ours) * total / len(ours)))


def weight(count: int, most: int = MOST_BUGS) -> float:
    """From 1, for what only one shows, to 0."""
    return 1 - log(min(max(count, 1), most)) / log(most + 1)
