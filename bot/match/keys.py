"""The numbers under which an index files a failure, and under which a tracker counts what is common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING

from bot.match.kinds import Fault
from bot.match.messages import Worth

if TYPE_CHECKING:
    from bot.match.profile import Profile
    from bot.match.routes import Step

# Raise it when signatures or keys change: stored ones are then worked out again.
VERSION = 2

# A cut message still starts with these.
_LEADING_WORDS = 5
_PARTNER_FRAMES = 3


@dataclass(frozen=True, slots=True)
class Keys:
    whole: int | None  # Everything at once: it finds an exact repeat among any number of look-alikes.
    place: int | None  # What failed and where, however it got there. Its fixes are the earlier bugs here.
    message: int | None
    line: int | None
    function: int | None  # The one that the message names.
    file: int | None
    stage: int | None
    others: tuple[int, ...]

    @property
    def all(self) -> list[int]:
        named = (self.whole, self.place, self.message, self.line, self.function, self.file, self.stage)
        return list(dict.fromkeys(key for key in (*named, *self.others) if key is not None))


def keys_of(profile: Profile) -> Keys:
    """Any two failures whose traces could match share a key, and the closer they are, the rarer the keys they share."""
    said, site, route, partner = _said(profile), profile.site, profile.route.steps, profile.partner.steps
    others = [frame_key(step.label) for step in (*route, *partner[:_PARTNER_FRAMES])]
    # By their last names alone, which is all that some debug information has.
    others += [_number("top", _leaves(route[:depth])) for depth in (2, 4) if len(route) >= depth]
    if route and partner:
        others.append(_number("pair", sorted((route[0].leaf, partner[0].leaf))))
    others += [frame_key(label.rpartition("::")[2]) for label in sorted(profile.cycle)[: len(route)]]
    if profile.addresses:
        others.append(_number("addresses", profile.addresses))
    if profile.test:
        others.append(_number("test", profile.test))
    return Keys(
        whole=_number("whole", said, _leaves(route), _leaves(partner)) if route else None,
        place=place_key(profile),
        message=_number("message", said) if any(said) else None,
        line=_number("line", site.file, site.line) if site and site.line else None,
        function=_number("function", site.function.leaf) if site and site.function else None,
        file=_number("file", site.file) if site and site.file else None,
        stage=_number("stage", profile.stage) if profile.stage else None,
        others=tuple(others),
    )


def place_key(profile: Profile) -> int | None:
    said, message, site = _said(profile), profile.message, profile.site
    top = [step.leaf for step in profile.route.steps if not step.weak][:1]
    if message.worth.needs_stack or message.is_shared:
        return _number("place", profile.fault.name, said, top) if top else None
    if profile.fault is Fault.TEST or message.worth is Worth.SPECIFIC:
        return _number("place", said, site and site.file, profile.test if profile.fault is Fault.TEST else None)
    # Few or standard words may stand many times in one file.
    if site and (site.function or message.worth is Worth.TERSE):
        return _number("place", said, site.file, site.function and [site.function.leaf])
    return _number("place", said, site and site.file, top or (site and site.line))


@lru_cache(maxsize=2048)
def frame_key(label: str) -> int:
    return _number("frame", label)


def digest(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=8).digest()


def _said(profile: Profile) -> tuple[tuple[str, ...], tuple[str, ...]]:
    wording = profile.message.wording
    return wording.condition or wording.words[:_LEADING_WORDS], wording.subjects


def _leaves(steps: Sequence[Step]) -> list[str]:
    return [step.leaf for step in steps]


def _number(*parts: object) -> int:
    return int.from_bytes(digest(VERSION, *parts), signed=True)
