"""The logistic model: how likely it is that one fix mends both failures. `python -m training` fits its weights."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import exp
from typing import Literal

from bot.match.features import Feature, Features
from bot.model.knowledge import read_data

Confidence = Literal["known", "related"]

# A term smaller than this hardly moves the probability, and is not worth a reader's time.
_WORTH_SAYING = 0.5
_PLAIN = 0.25
_MOST_REASONS = 3
# They only repeat what other features say more plainly.
_UNSAID = (Feature.TRACE, Feature.TRACE_ALONE)
# They weigh so much that a word or two in common makes a large term, though no reader would call the texts alike.
_SAID_IF_PLAIN = (Feature.TITLE, Feature.TEXT)


@dataclass(frozen=True, slots=True)
class Model:
    version: str
    weights: Mapping[Feature, float]
    bias: float
    known: float  # The lowest probability for each confidence.
    related: float

    def probability(self, features: Features) -> float:
        return 1 / (1 + exp(-self.bias - sum(self.weights[name] * value for name, value in features.items())))

    def confidence(self, probability: float) -> Confidence | None:
        return "known" if probability >= self.known else "related" if probability >= self.related else None

    def explain(self, features: Features, confidence: Confidence | None) -> str:
        """The largest terms of the sum, in words: those for a match, and those that keep it from being sure."""
        unsaid = {*_UNSAID, *(name for name in _SAID_IF_PLAIN if features[name] < _PLAIN)}
        terms = {name: self.weights[name] * value for name, value in features.items() if name not in unsaid}
        is_same = features[Feature.MESSAGE] and not features[Feature.OTHER_MESSAGE]
        message = Feature.MESSAGE if is_same else Feature.MESSAGE_WORDS
        terms[message] = terms.pop(Feature.MESSAGE) + terms.pop(Feature.MESSAGE_WORDS)
        # A place is known by its message, or by its top frame where the message tells nothing.
        terms[message if terms[message] else Feature.TOP] += terms.pop(Feature.PLACE)
        largest = sorted(terms, key=lambda name: -abs(terms[name]))
        agreeing = _listed([name for name in largest if terms[name] >= _WORTH_SAYING][:_MOST_REASONS])
        # A plain difference is worth naming even where it weighs little: it is why some agreement is missing.
        opposed = _listed([name for name in largest if features[name] <= -_PLAIN][: _MOST_REASONS - 1])
        if confidence is None:
            said = opposed or "there is too little to compare: no symbols, or only what many bugs share"
        elif confidence == "known":
            said = agreeing
        else:
            said = f"{agreeing or 'they are somewhat alike'}, but {opposed or 'that is too little to be sure'}"
        return f"{said[:1].upper()}{said[1:]}."


@cache
def fitted_model() -> Model:
    data = read_data(__file__, "weights")
    weights = {name: data["weights"][name.name.lower()] for name in Feature}
    return Model(data["version"], weights, data["bias"], data["known"], data["related"])


def _listed(names: list[Feature]) -> str:
    *first, last = [name.value for name in names] or [""]
    return f"{', '.join(first)} and {last}" if first else last
