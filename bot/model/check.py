"""One finished attempt of a check on a commit."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Log(StrEnum):
    UNREAD = "unread"
    READ = "read"
    CUT = "cut"  # Read up to a limit: it may hold more failures than we have.
    UNREADABLE = "unreadable"  # Expired, never stored, or its download kept failing.


@dataclass(frozen=True)
class CheckResult:
    repository_id: int
    id: int  # GitHub's id of the check run. Each attempt has its own.
    sha: str
    app: str
    workflow: str
    name: str
    passed: bool  # A cancelled or skipped run is no result at all.
    started_at: float
    completed_at: float
    url: str
    branch: str | None = None  # Set only where it ran this repository's own code for that branch.
    pull: int | None = None
    built_merge: bool = False  # It built the pull request merged into its base, not the head.
    log: str = Log.UNREAD

    @property
    def check(self) -> tuple[str, str, str]:
        return self.app, self.workflow, self.name

    @property
    def source(self) -> str:
        return f"check:{self.id}"


def latest_attempts(results: list[CheckResult]) -> dict[tuple[str, str, str], CheckResult]:
    return {result.check: result for result in sorted(results, key=lambda result: (result.completed_at, result.id))}
