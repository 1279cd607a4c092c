"""Who knows this code: a vote among the latest crashes that were closed at the same place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from bot.snapshot import Route

MOST_VOTERS = 8
_PERSON_SHARE, _LABEL_SHARE = 0.6, 0.65  # Of the votes.
_FEWEST_VOTES = 2
# One crash this close names its fixer: it shares three frames, messages or positions that no other bug shows.
# Its labels may be about that report alone, so they always need a second.
_SAME_PLACE = 3


@dataclass(frozen=True)
class Precedent:
    """An earlier crash that has been closed."""

    weight: float  # How close to the same place it was.
    fixer: str | None = None
    labels: Sequence[str] = ()


def route(precedents: Sequence[Precedent]) -> Route:
    """One with no fixer or no label on record votes for nobody, and so against everybody."""
    return Route(
        people=_elected([(it.weight, [it.fixer] if it.fixer else []) for it in precedents], _PERSON_SHARE, _SAME_PLACE),
        labels=_elected([(it.weight, it.labels) for it in precedents], _LABEL_SHARE),
    )


def _elected(ballots: Sequence[tuple[float, Iterable[str]]], share: float, alone: float = inf) -> tuple[str, ...]:
    votes = defaultdict(list)
    for weight, names in ballots:
        for name in names:
            votes[name].append(weight)
    needed = share * sum(weight for weight, _ in ballots)
    backed = (name for name in votes if len(votes[name]) >= _FEWEST_VOTES or sum(votes[name]) >= alone)
    elected = (name for name in backed if sum(votes[name]) >= needed)
    return tuple(sorted(elected, key=lambda name: (-sum(votes[name]), name)))
