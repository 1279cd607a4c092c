"""What a senior maintainer would say about a failure, from data/advice.toml."""

from __future__ import annotations

from itertools import islice

from bot.advice.hints import Hint, fitting_hints
from bot.match import is_generic, lacks_symbols
from bot.model.classes import FrameRules
from bot.model.failure import Failure

_MAX_ADVICE = 2


def advice_for(failure: Failure, rules: FrameRules) -> tuple[Hint, ...]:
    """Advice alone makes the bot comment, so an ordinary crash with symbols gets none."""
    hints = list(fitting_hints("advice", "cause", failure))
    if lacks_symbols(failure, rules):
        hints += islice(fitting_hints("advice", "symbols", failure), 1)
    return tuple(hints[:_MAX_ADVICE])


def how_to_get_stack(failure: Failure) -> str | None:
    """A Markdown sentence for a crash that cannot be told from others without the stack that it lacks."""
    if not failure.is_crash or any(stack.frames for stack in failure.stacks) or not is_generic(failure):
        return None
    return next(fitting_hints("advice", "stack", failure)).text
