"""Picks phrases of a failure for a tracker's text search, which knows no wildcards."""

from __future__ import annotations

import re

from bot.match.messages import Worth
from bot.match.profile import profile_of
from bot.match.routes import Step
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.names import file_name

_MAX_TERMS = 3
_MAX_LENGTH = 80
_PLAIN_RUN = re.compile(r"(?<![\w'])[A-Za-z][a-z]*+(?: [a-z]++(?![\w'])){2,7}")


def search_terms(failure: Failure, rules: FrameRules) -> list[str]:
    """Up to three phrases that another report of this bug would contain, best first. None holds a quotation mark."""
    profile = profile_of(failure, rules)
    wording, route = profile.message.wording, profile.route.steps
    terms = [profile.test] if failure.tool == "test" else []
    if profile.message.worth is Worth.SPECIFIC:
        terms += [*wording.subjects[:1], _phrase(failure.message, wording.words)]
        terms.append(max(wording.condition, key=len, default=None) if not terms[-1] else None)
    steps = [*route[:1], *profile.partner.steps[:1], *route[1:]]
    if profile.site and profile.site.function:
        steps.insert(0, profile.site.function)
    if profile.cycle:
        steps = [step for step in steps if step.label in profile.cycle]
    for step in sorted(steps, key=lambda step: step.weak):
        terms.append(_name(step))
    if profile.site and failure.position and failure.position.file:
        terms.append(file_name(failure.position.file))
    usable = (term for term in terms if term and 5 <= len(term) <= _MAX_LENGTH and re.fullmatch(r"[\w .:/-]+", term))
    return list(dict.fromkeys(usable))[:_MAX_TERMS]


def _name(step: Step) -> str:
    if not step.is_commonplace or len(step.parts) == 1:
        return step.leaf
    # Go's receivers are in brackets, which a search cannot hold.
    return step.label if "::" in (step.frame.function or "") else step.parts[-2]


def _phrase(message: str, words: tuple[str, ...]) -> str | None:
    """The longest run of the author's own words."""
    runs: list[str] = _PLAIN_RUN.findall(message[:500])
    return max((run for run in runs if set(run.lower().split()) <= set(words)), key=len, default=None)
