"""Tells the same bug from a look-alike, and shows why. No I/O.

A failure becomes a `profile`, and a `lookup` finds earlier ones by its `keys`. Two profiles give the `evidence`. Unless
one of the `vetoes` holds, its `features` are weighed by the `model`, and `ranking` orders the result.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from bot.match.keys import VERSION
from bot.match.messages import Worth
from bot.match.profile import profile_of
from bot.match.signatures import signature
from bot.model.classes import FrameRules
from bot.model.failure import Failure

if TYPE_CHECKING:
    from bot.match.comparison import Comparison, Row, compare
    from bot.match.terms import search_terms

__all__ = [
    "VERSION",
    "Comparison",
    "Row",
    "compare",
    "is_comparable",
    "is_generic",
    "lacks_symbols",
    "search_terms",
    "signature",
]

# `scan` needs only signatures, and starts sooner without the rest.
_LOADED_ON_USE = {"Comparison": "comparison", "Row": "comparison", "compare": "comparison", "search_terms": "terms"}


def __getattr__(name: str) -> object:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)


def is_generic(failure: Failure) -> bool:
    """Many different bugs show this message, so only a stack or a position can say which one it is."""
    profile = profile_of(failure, FrameRules())
    worth = profile.message.worth
    return profile.message.is_shared or not (worth is Worth.SPECIFIC or (worth is Worth.TERSE and profile.site))


def is_comparable(failure: Failure, rules: FrameRules) -> bool:
    """It shows enough that another report of it would be recognised."""
    profile = profile_of(failure, rules)
    return (
        bool(profile.route.steps or profile.addresses or profile.test) or not is_generic(failure) or bool(profile.site)
    )


def lacks_symbols(failure: Failure, rules: FrameRules) -> bool:
    """It has a stack, and names are missing just where the project's own code would be."""
    route = profile_of(failure, rules).route
    # One or two are ordinary: a release build names no function that is local to its file.
    return route.hidden > (2 if route.steps else 0)
