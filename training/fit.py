"""Fits the weights, and chooses the thresholds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bot.match.features import Feature, Features
from bot.match.model import Model
from training.questions import Question, Truth

# Each truth's label, and how much it counts. Many unmarked issues are duplicates, and some fixes are second attempts.
_LABELS = {
    Truth.SAME: (1, 1.0),
    Truth.OTHER: (0, 1.0),
    Truth.UNMARKED: (0, 0.25),
    Truth.ONE_FIX: (1, 0.5),
    Truth.TWO_FIXES: (0, 0.5),
}
# Features are written so that more speaks for a match. One that the data rarely shows stays near this weight.
_PRIOR, _PULL = 1.5, 1.0
_ROUNDS = 3
# What is held below `known`, as a fixed issue is, must stay below every threshold worth trying.
_UNTIL_CHOSEN = 0.5


@dataclass(frozen=True)
class Pair:
    """A report and an earlier bug. Each may show several failures, and the closest two decide."""

    features: list[Features]
    label: int
    weight: float


def pairs_of(questions: Iterable[Question], weight: float = 1) -> list[Pair]:
    pairs = []
    for question in questions:
        by_bug = defaultdict(list)
        for candidate in question.candidates:
            by_bug[candidate.bug.ref].append(candidate.features)
        labelled = ((features, _LABELS.get(question.truth[ref])) for ref, features in by_bug.items())
        pairs += [Pair(features, label[0], weight * label[1]) for features, label in labelled if label]
    return pairs


def fit(pairs: Sequence[Pair]) -> Model:
    """No weight may turn negative: with so few repeats, that would only ever be chance."""
    tables = [np.array([[*(row[name] for name in Feature), 1] for row in pair.features]) for pair in pairs]
    labels, counts = np.array([pair.label for pair in pairs]), np.array([pair.weight for pair in pairs])
    pull = np.array([_PULL] * len(Feature) + [0])
    weights = np.full(len(pull), _PRIOR)

    def loss(weights: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
        sums, away = rows @ weights, weights - _PRIOR
        total = counts @ (np.logaddexp(0, sums) - labels * sums) + pull @ away**2 / 2
        return total, rows.T @ (counts * (expit(sums) - labels)) + pull * away

    for _ in range(_ROUNDS):
        closest = np.array([table[np.argmax(table @ weights)] for table in tables])
        weights = minimize(loss, weights, (closest,), jac=True, bounds=[(0, None)] * len(Feature) + [(None, None)]).x
    *rounded, bias = weights.round(2).tolist()
    return Model("", dict(zip(Feature, rounded, strict=True)), bias, known=_UNTIL_CHOSEN, related=0)
