"""Measures a model on issues that it was not fitted to, and chooses the thresholds from that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scipy.stats import binom

from bot.match.model import Model
from training.questions import Question, Truth

_STEPS = [step / 20 for step in range(1, 20)]
_KNOWN_RIGHT, _BY_CHANCE = 0.9, 0.05
_LINKS_USEFUL, _LEAST_RELATED = 0.55, 0.15
_BANDS = (0.15, 0.3, 0.5, 0.7, 0.9, 1.01)


@dataclass(frozen=True)
class Answer:
    """The first three links for an issue whose bug is on record, however unlikely."""

    is_repeat: bool
    links: list[tuple[float, Truth]]

    def above(self, threshold: float) -> list[Truth]:
        return [truth for score, truth in self.links if score >= threshold]


def answers(questions: Iterable[Question], model: Model) -> list[Answer]:
    eager = replace(model, related=0)
    return [
        Answer(it.is_repeat, [(link.score, it.truth_of(link)) for link in it.links(eager)])
        for it in questions
        if it.is_repeat is not None and (it.is_repeat or it.has_failure)
    ]


def known_threshold(given: Sequence[Answer]) -> float:
    """The lowest from which the model expects first links to be right nine times in ten, unless they clearly
    were not. Such links are few, so one more wrong one must not move the threshold.
    """

    def holds(threshold: float) -> bool:
        firsts = [truth for answer in given for truth in answer.above(threshold)[:1]]
        return binom.cdf(firsts.count(Truth.SAME), len(firsts), _KNOWN_RIGHT) > _BY_CHANCE

    return next(filter(holds, (step for step in _STEPS if step >= _KNOWN_RIGHT)), _STEPS[-1])


def related_threshold(given: Sequence[Answer]) -> float:
    """The lowest from which the right issue is among an issue's links more often than not."""

    def holds(threshold: float) -> bool:
        linked = [truths for answer in given if (truths := answer.above(threshold))]
        return sum(Truth.SAME in truths for truths in linked) >= _LINKS_USEFUL * len(linked)

    return next(filter(holds, (step for step in _STEPS if step >= _LEAST_RELATED)), _STEPS[-1])


def figures(given: Sequence[Answer], model: Model) -> Iterator[str]:
    """A link to an issue that nobody marked counts as wrong here, so these are lower bounds."""
    tally = Counter(mark for answer in given for mark in _marks(answer, model))
    for name in ("known-right", "new-left-new", "found", "found-in-3", "links-useful"):
        if total := tally[name, True] + tally[name, False]:
            yield f"  {name:14}{tally[name, True] / total:7.1%} {tally[name, True]:4}/{total}"


def calibration(given: Sequence[Answer]) -> Iterator[str]:
    yield "  first link's score   links  same bug  another  unmarked"
    for low, high in pairwise(_BANDS):
        truths = Counter(truth for answer in given for score, truth in answer.links[:1] if low <= score < high)
        counts = (truths.total(), truths[Truth.SAME], truths[Truth.OTHER], truths[Truth.UNMARKED])
        yield f"  {low:.2f} to {min(high, 1):.2f}     " + "".join(f"{count:9}" for count in counts)


def _marks(answer: Answer, model: Model) -> Iterator[tuple[str, bool]]:
    known, linked = answer.above(model.known)[:1], answer.above(model.related)
    if known:
        yield "known-right", Truth.SAME in known
    if linked:
        yield "links-useful", Truth.SAME in (known or linked)
    if answer.is_repeat:
        yield "found", Truth.SAME in known
        yield "found-in-3", Truth.SAME in (known or linked)
    else:
        yield "new-left-new", not known
