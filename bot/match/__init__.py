"""Tells the same bug from a look-alike, and shows why. No I/O.

A failure becomes a `profile`; two profiles give the `evidence`; the `decision` picks one of the `outcomes`.
"""

from __future__ import annotations

from bot.match.comparison import Comparison, Row, compare
from bot.match.evidence import Common
from bot.match.keys import VERSION, signature
from bot.match.messages import Worth
from bot.match.profile import profile_of
from bot.match.terms import search_terms
from bot.model.classes import FrameRules
from bot.model.failure import Failure

__all__ = [
    "VERSION",
    "Common",
    "Comparison",
    "Row",
    "compare",
    "is_generic",
    "lacks_symbols",
    "search_terms",
    "signature",
]


def is_generic(failure: Failure) -> bool:
    """Many different bugs show this message, so only a stack or a position can say which one it is."""
    profile = profile_of(failure, FrameRules())
    worth = profile.message.worth
    return profile.message.is_catch_all or not (worth is Worth.SPECIFIC or (worth is Worth.TERSE and profile.site))


def lacks_symbols(failure: Failure, rules: FrameRules) -> bool:
    """It has a stack, and names are missing just where the project's own code would be."""
    route = profile_of(failure, rules).route
    # One or two are ordinary: a release build names no function that is local to its file.
    return route.hidden > (2 if route.steps else 0)
