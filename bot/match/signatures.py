"""A short stand-in for a failure, by which its repeats in one build are told."""

from __future__ import annotations

from bot.match.keys import VERSION, digest
from bot.match.kinds import Fault
from bot.match.messages import Worth
from bot.match.profile import Profile, profile_of
from bot.match.routes import Route
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.names import file_name, short_name


def signature(failure: Failure, rules: FrameRules) -> str:
    """Equal for one failure repeated across a CI matrix. Across releases, only `compare` can tell."""
    profile = profile_of(failure, rules)
    return f"v{VERSION}:{digest(profile.fault.name, _identity(failure, profile)).hex()}"


def _identity(failure: Failure, profile: Profile) -> object:
    message, site = profile.message, profile.site
    if profile.fault is Fault.TEST:
        return profile.test, message.wording.words, None if profile.test else site and (site.file, site.line)
    if profile.cycle:
        return sorted(profile.cycle)
    text = (message.wording.condition, message.wording.words, message.wording.subjects, message.wording.details)
    if site and not message.worth.needs_stack:
        # Jobs of one matrix build one revision, and only some of them print a stack.
        return text, site.file, None if message.worth is Worth.SPECIFIC else site.line
    sides = [_telling(profile.route), _telling(profile.partner)]
    if any(sides):
        # Only some compilers print what a failed cast was to.
        said = text[:2] if message.worth is Worth.PRECONDITION or message.is_shared else text
        return said, sorted(sides) if profile.fault.is_conflict else sides
    if message.worth is Worth.SPECIFIC and not message.is_shared:
        return text
    # Nothing here identifies a bug. Keep apart whatever differs at all.
    frames = failure.stacks[0].frames[:32] if failure.stacks else ()
    shown = [short_name(frame.function) if frame.function else file_name(frame.module or "") for frame in frames]
    return failure.kind, text, profile.test, profile.stage, shown, profile.addresses, site and (site.file, site.line)


def _telling(route: Route) -> list[str]:
    """The first two frames that are more than helpers."""
    strong = [step for step in route.steps if not step.weak][:2]
    first = route.steps[:1] if not strong or route.steps[0] is not strong[0] else ()
    return [step.label for step in (*first, *strong)]
