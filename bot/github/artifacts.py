"""Lists the artifacts of a workflow's run, and finds where one is stored."""

from __future__ import annotations

from itertools import islice

from bot.github.tracker import Tracker
from bot.github.types import Payload, Time

_MOST_LISTED = 500


class Artifact(Payload):
    """GitHub names neither its job nor its attempt."""

    id: int
    name: str = ""
    size_in_bytes: int = 0
    expired: bool = False
    created_at: Time = 0


def artifacts_of(tracker: Tracker, run: int) -> list[Artifact]:
    listed = tracker.api.pages(f"/repositories/{tracker.id}/actions/runs/{run}/artifacts", key="artifacts")
    return list(map(Artifact.model_validate, islice(listed, _MOST_LISTED)))


def artifact_address(tracker: Tracker, artifact: Artifact) -> str:
    """A secret that lives for a minute. What it serves may be a bare file and no zip."""
    answer = tracker.api.request("GET", f"/repositories/{tracker.id}/actions/artifacts/{artifact.id}/zip")
    return answer.headers.get("location", "")
