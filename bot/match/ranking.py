"""Orders the known issues that an index found for a failure, and learns from them what is common."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from bot.match.comparison import Comparison, compare, score
from bot.match.evidence import Common
from bot.match.keys import Key
from bot.match.messages import Worth
from bot.match.outcomes import Outcome
from bot.match.profile import Profile, profile_of
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.sighting import Sighting

# One bug comes by a handful of routes. A frame seen on more than that belongs to many bugs.
_COMMON_FRAME = 8
# Inlining may give one bug two different tops, but not three.
_COMMON_MESSAGE = 3
# Matches that score this close to the best are reports of one bug, and the first of them leads.
_TIE = 0.05
_RIVALS = 4
_NEAR_MISSES = 3


@dataclass(frozen=True, slots=True)
class Posting:
    """An example filed under a key."""

    key: int
    context: int
    sighting_id: int
    seen_at: float
    example_of: str


@dataclass(frozen=True, slots=True)
class Candidate:
    sighting: Sighting
    comparison: Comparison


def common_among(keys: Sequence[Key], postings: Iterable[Posting]) -> Common:
    """Reports count as different bugs where both their issues and their contexts differ."""
    contexts: dict[int, dict[str, int]] = defaultdict(dict)
    for posting in postings:
        if posting.context:
            contexts[posting.key][posting.example_of] = posting.context
    bugs = {key: len(set(contexts[key.value].values())) for key in keys}
    return Common(
        frames=frozenset(key.frame for key in keys if key.frame and bugs[key] >= _COMMON_FRAME),
        message=any(key.is_message and bugs[key] >= _COMMON_MESSAGE for key in keys),
    )


def most_promising(postings: Sequence[Posting]) -> list[int]:
    """Sighting ids: those that share the most and the rarest keys first, and among equals the oldest."""
    sizes = Counter(posting.key for posting in postings)
    votes: dict[int, float] = defaultdict(float)
    for posting in sorted(postings, key=lambda posting: (posting.seen_at, posting.sighting_id)):
        votes[posting.sighting_id] += 1 / sizes[posting.key]
    return sorted(votes, key=lambda sighting_id: -round(votes[sighting_id], 6))


def rank(failure: Failure, examples: Iterable[Sighting], rules: FrameRules, common: Common) -> list[Candidate]:
    """One candidate for each known issue: the matches, best first, and then a few near misses."""
    compared = [Candidate(example, compare(failure, example.failure, rules, common)) for example in examples]
    best: dict[str | None, Candidate] = {}
    for candidate in sorted(compared, key=lambda candidate: (-candidate.comparison.score, _age(candidate))):
        best.setdefault(candidate.sighting.example_of, candidate)
    known, related, missed = (
        [candidate for candidate in best.values() if candidate.comparison.confidence == confidence]
        for confidence in ("known", "related", None)
    )
    if _fits_rival_bugs(failure, known, rules, common):
        known, related = [], [*map(_as_ambiguous, known), *related]
    return [*_first_report_first(known), *_first_report_first(related), *missed[:_NEAR_MISSES]]


def _age(candidate: Candidate) -> tuple[float, int]:
    return candidate.sighting.seen_at, candidate.sighting.id


def _tied(candidates: Sequence[Candidate]) -> list[Candidate]:
    best = max((candidate.comparison.score for candidate in candidates), default=0.0)
    return [candidate for candidate in candidates if candidate.comparison.score >= best - _TIE]


def _first_report_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    leading = sorted(_tied(candidates), key=_age)
    ids = {id(candidate) for candidate in leading}
    return leading + [candidate for candidate in candidates if id(candidate) not in ids]


def _fits_rival_bugs(failure: Failure, known: Sequence[Candidate], rules: FrameRules, common: Common) -> bool:
    """A report that lacks a message or a stack may fit two issues that differ in just that part."""
    profile = profile_of(failure, rules)

    def shows_more(example: Failure) -> bool:
        return bool(_parts_shown(profile_of(example, rules)) - _parts_shown(profile))

    rivals = [candidate.sighting.failure for candidate in _tied(known) if shows_more(candidate.sighting.failure)]
    return any(compare(a, b, rules, common).confidence != "known" for a, b in combinations(rivals[:_RIVALS], 2))


def _parts_shown(profile: Profile) -> set[str]:
    parts = {
        "stack": profile.route.steps,
        "partner": profile.partner.steps,
        "message": profile.message.worth is not Worth.SILENT,
    }
    return {name for name, shown in parts.items() if shown}


def _as_ambiguous(candidate: Candidate) -> Candidate:
    outcome = Outcome.AMBIGUOUS
    lowered = replace(candidate.comparison, confidence=outcome.confidence, why=outcome.why, score=score(outcome, 1.0))
    return replace(candidate, comparison=lowered)
