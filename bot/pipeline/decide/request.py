"""Decides what an issue is asked for, so that a maintainer can reproduce it."""

from __future__ import annotations

from bot.model.correction import Correction, digest, latest
from bot.model.failure import Failure
from bot.reply.decision import Request
from bot.reproducer import PARTS
from bot.snapshot import Snapshot


def request_for(snapshot: Snapshot) -> Request | None:
    """None where nothing is to be asked. With nothing missing, it is about an archive or has just been met."""
    correction = latest(snapshot.corrections, "needs-repro", "repro-ok")
    own = [entry for entry in snapshot.entries if entry.is_own]
    crashes = [entry.failure for entry in own if entry.failure.is_crash]
    if correction is not None:
        return _demanded(snapshot, correction, crashes) if correction.verb == "needs-repro" else None
    if snapshot.pull or not crashes or any(entry.is_known for entry in own):
        return None
    found = snapshot.audit(snapshot.texts, crashes)
    required = snapshot.config.reproducer.require
    missing = tuple(part for part in found.missing if part in required)
    supplied = tuple(part for part in snapshot.requested if part not in missing)
    needs_archive = "input" in required and (
        "input" in missing or (found.relies_on_archive and "input" in snapshot.audit(snapshot.texts[1:], []).missing)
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
    still_missing = snapshot.audit(tuple(later), []).missing
    whole = snapshot.audit(snapshot.texts, crashes)
    return Request(
        missing=tuple(part for part in parts if part in still_missing),
        supplied=tuple(part for part in parts if part not in still_missing),
        archives=whole.archives if "input" in parts and "input" in still_missing else (),
        failure=next(iter(crashes), None),
        is_demanded=True,
    )
