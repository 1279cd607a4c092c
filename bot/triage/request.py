"""Decides what an issue is asked for, so that a maintainer can reproduce it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from bot.model.correction import Correction, latest
from bot.model.failure import Failure
from bot.reproducer import PARTS, Audit, audit
from bot.snapshot import Snapshot, Text


@dataclass(frozen=True)
class Request:
    missing: tuple[str, ...]
    supplied: tuple[str, ...] = ()  # Asked for earlier.
    archives: tuple[str, ...] = ()
    command: str | None = None
    failure: Failure | None = None
    is_demanded: bool = False

    @property
    def blocks(self) -> bool:
        """A missing version alone does not keep anyone from trying."""
        return bool(set(self.missing) - {"version"}) or (self.is_demanded and bool(self.missing))


def digest(body: str) -> str:
    return hashlib.sha256(body.encode(errors="replace")).hexdigest()[:16]


def request_for(snapshot: Snapshot) -> Request | None:
    """None where nothing is to be asked. With nothing missing, it is about an archive or has just been met."""
    correction = latest(snapshot.corrections, "needs-repro", "repro-ok")
    own = [entry for entry in snapshot.entries if entry.is_own]
    crashes = [entry.failure for entry in own if entry.failure.is_crash]
    if correction is not None:
        return _demanded(snapshot, correction, crashes) if correction.verb == "needs-repro" else None
    if snapshot.pull or not crashes or any(entry.is_known for entry in own):
        return None
    found = _audit(snapshot, snapshot.texts, crashes)
    required = snapshot.config.reproducer.require
    missing = tuple(part for part in found.missing if part in required)
    supplied = tuple(part for part in snapshot.requested if part not in missing)
    needs_archive = "input" in required and (
        "input" in missing or (found.relies_on_archive and "input" in _audit(snapshot, snapshot.texts[1:], []).missing)
    )
    request = Request(missing, supplied, found.archives if needs_archive else (), found.command, crashes[0])
    if request.blocks or supplied:
        return request
    return Request((), archives=request.archives) if request.archives else None


def _demanded(snapshot: Snapshot, correction: Correction, crashes: list[Failure]) -> Request:
    """The maintainer has seen what was there and wants more, so only what came later counts."""
    body, *comments = snapshot.texts
    later = [text for text in comments if text.written_at > correction.given_at]
    later += [body] if digest(body.body) != correction.details.get("body") else []
    parts = [part for part in PARTS if part in correction.details["parts"]]
    still_missing = _audit(snapshot, tuple(later), []).missing
    whole = _audit(snapshot, snapshot.texts, crashes)
    return Request(
        missing=tuple(part for part in parts if part in still_missing),
        supplied=tuple(part for part in parts if part not in still_missing),
        archives=whole.archives if "input" in parts and "input" in still_missing else (),
        failure=next(iter(crashes), None),
        is_demanded=True,
    )


def parts_to_demand(snapshot: Snapshot) -> tuple[str, ...]:
    """For a `needs-repro` that names none: what is missing or, where nothing seems to be, the whole."""
    missing = _audit(snapshot, snapshot.texts, [entry.failure for entry in snapshot.entries]).missing
    return missing or tuple(PARTS)


def _audit(snapshot: Snapshot, texts: tuple[Text, ...], failures: list[Failure]) -> Audit:
    return audit([text.body for text in texts], failures, snapshot.repository.rpartition("/")[2] or None)
