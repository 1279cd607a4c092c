"""Short stand-ins for a failure: its signature, and the keys under which an index files it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from bot.match.kinds import Fault
from bot.match.messages import Worth
from bot.match.profile import Profile, profile_of
from bot.match.routes import Route, Step
from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.names import file_name, short_name

# Raise it when signatures or keys change: stored ones are then worked out again.
VERSION = 1

# A cut message still starts with these.
_LEADING_WORDS = 5
_CYCLE_KEYS = 6


@dataclass(frozen=True, slots=True)
class Key:
    """`context` is equal among reports of one bug, so that many contexts under one key mean many bugs."""

    value: int
    context: int = 0
    frame: str | None = None  # The label of the frame that it stands for.
    is_message: bool = False


def signature(failure: Failure, rules: FrameRules) -> str:
    """Equal for one failure repeated across a CI matrix. Across releases, only `compare` can tell."""
    profile = profile_of(failure, rules)
    return f"v{VERSION}:{_digest(profile.fault.name, _identity(failure, profile)).hex()}"


def keys_of(failure: Failure, rules: FrameRules) -> list[Key]:
    """Any two failures that could match share a key, and the closer they are, the rarer the keys they share."""
    profile = profile_of(failure, rules)
    route, partner = profile.route.steps, profile.partner.steps
    exact = _number("exact", signature(failure, rules), _leaves(route), _leaves(partner))
    keys = [Key(exact), *_message_keys(profile)]
    if profile.test and (profile.fault is Fault.TEST or profile.message.worth.needs_stack):
        keys.append(Key(_number("test", profile.test)))
    if profile.cycle:
        labels = sorted(profile.cycle)[:_CYCLE_KEYS]
        keys += [Key(_number("frame", name)) for label in labels for name in (label, label.rpartition("::")[2])]
    elif profile.fault is not Fault.TEST:
        context = _number(_leaves(route[:5]), _leaves(partner[:2]))
        keys += [Key(_number("frame", step.label), context, step.label) for step in (*route[:6], *partner[:2])]
        # By their last names alone, which is all that some debug information has.
        keys += [Key(_number("top", _leaves(route[:depth]))) for depth in (2, 4) if len(route) >= depth]
        if route and partner:
            keys.append(Key(_number("pair", sorted((route[0].leaf, partner[0].leaf)))))
    has_evidence = len(keys) > 1
    return list({key.value: key for key in keys}.values()) if has_evidence else []


def _message_keys(profile: Profile) -> list[Key]:
    message, site = profile.message, profile.site
    if message.worth.needs_stack and message.worth is not Worth.SYMPTOM:
        return []
    wording = message.wording
    text = (wording.condition or wording.words[:_LEADING_WORDS], wording.subjects)
    context = _number(_telling(profile.route)) if len(profile.route.steps) > 1 else 0
    keys = []
    if message.worth is Worth.SPECIFIC:
        keys.append(
            Key(_number("message", wording.condition, wording.words, wording.subjects), context, is_message=True)
        )
        keys.append(Key(_number("opening", text)))
    if site:
        keys.append(Key(_number("line", site.file, site.line), context, is_message=True))
        keys.append(Key(_number("file", site.file, text, site.column if message.worth is Worth.STOCK else None)))
    if site and site.function:
        keys.append(Key(_number("function", site.function.leaf)))
    return keys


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
        said = text[:2] if message.worth is Worth.PRECONDITION else text
        return said, sorted(sides) if profile.fault.is_conflict else sides
    if message.worth is Worth.SPECIFIC:
        return text
    # Nothing here identifies a bug. Keep apart whatever differs at all.
    frames = failure.stacks[0].frames[:32] if failure.stacks else ()
    shown = [short_name(frame.function) if frame.function else file_name(frame.module or "") for frame in frames]
    return failure.kind, text, profile.test, profile.stage, shown, site and (site.file, site.line)


def _telling(route: Route) -> list[str]:
    """The first two frames that are more than helpers."""
    strong = [step for step in route.steps if not step.weak][:2]
    first = route.steps[:1] if not strong or route.steps[0] is not strong[0] else ()
    return [step.label for step in (*first, *strong)]


def _leaves(steps: Sequence[Step]) -> list[str]:
    return [step.leaf for step in steps]


def _digest(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=8).digest()


def _number(*parts: object) -> int:
    return int.from_bytes(_digest(VERSION, *parts), signed=True)
