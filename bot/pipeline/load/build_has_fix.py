"""Asks GitHub whether a failing build has a fix. Where GitHub cannot tell, nothing is claimed."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.github.errors import GitHubError, RefusedError
from bot.github.tracker import Tracker
from bot.github.types import Pull
from bot.model.fix import Fix
from bot.pipeline.load.reader import Reader
from bot.snapshot import Build, FixInBuild
from bot.store import repositories

log = logging.getLogger(__name__)

_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_TAG_PREFIX = re.compile(r"(\D*)\d+\.\d")


@dataclass(frozen=True)
class FailingBuild:
    versions: Sequence[str] = ()  # What an issue's reporter gave, best first.
    pull: Pull | None = None
    merged_at: float = 0  # When a check built the pull request merged into its base.


def build_has_fix(reader: Reader, fix: Fix, build: FailingBuild) -> FixInBuild | None:
    try:
        if fix.repository is not None:
            return _in_submodule(reader, fix, build)
        return _in_pull(reader.tracker, fix, build) if build.pull else _in_version(reader.tracker, fix, build)
    except GitHubError as error:
        log.info("cannot tell whether the build has the fix", extra={"cause": str(error)})
        return None


def _holds(tracker: Tracker, fix: Fix, ref: str) -> bool:
    status = tracker.ancestry(fix.commit, ref).status
    if status == "diverged":
        return any(tracker.ancestry(commit, ref).status in ("ahead", "identical") for commit in fix.backports.values())
    return status in ("ahead", "identical")


def _in_pull(tracker: Tracker, fix: Fix, build: FailingBuild) -> FixInBuild | None:
    assert build.pull
    if fix.pull == build.pull.number:
        return None
    through_base = 0 < fix.landed_at < build.merged_at and _holds(tracker, fix, build.pull.base.sha)
    return FixInBuild(Build.PULL, "", through_base or _holds(tracker, fix, build.pull.head.sha))


def _in_version(tracker: Tracker, fix: Fix, build: FailingBuild) -> FixInBuild | None:
    for version, ref in _refs(tracker, build.versions):
        try:
            return FixInBuild(Build.VERSION, version, _holds(tracker, fix, ref))
        except RefusedError:
            continue  # No such commit or tag.
    return None


def _in_submodule(reader: Reader, fix: Fix, build: FailingBuild) -> FixInBuild | None:
    followed = repositories.upstreams_of(reader.store, reader.repository.id)
    upstream = next((it for it in followed if it.submodule and it.repository.name == fix.repository), None)
    if upstream is None or upstream.submodule is None:
        return None
    default = reader.repository.default_branch
    built = [build.pull.head.sha] if build.pull else [ref for _, ref in _refs(reader.tracker, build.versions)]
    for ref in (*built, default):
        if pin := reader.tracker.object_id(upstream.submodule, ref):
            has_fix = _holds(reader.visit(upstream.repository).tracker, fix, pin)
            return FixInBuild(Build.SUBMODULE, upstream.submodule, has_fix, None if ref in built else default)
    return None


def _refs(tracker: Tracker, versions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each version with each name that it may have in git: "3.1.0" may be tagged "v3.1.0" or "llvmorg-3.1.0"."""
    for version in versions[:2]:
        if _COMMIT.fullmatch(version):
            yield version, version
            continue
        learned = (hit[1] for tag in tracker.recent_tags() if (hit := _TAG_PREFIX.match(tag)))
        names = (f"{prefix}{version}" for prefix in list(dict.fromkeys([*learned, "v"]))[:3])
        # Only a tag will do: "3.13" may also be a branch, whose tip is nobody's build.
        yield from ((version, name) for name in names if tracker.has_tag(name))
