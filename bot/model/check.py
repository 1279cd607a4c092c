"""One finished attempt of a check on a commit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-([0-9]{1,9})-([0-9a-f]{40})")

Check = tuple[str, str, str]  # Its app, its workflow and its name.


class Log(StrEnum):
    UNREAD = "unread"
    READ = "read"
    CUT = "cut"  # Read up to a limit: it may hold more failures than we have.
    UNREADABLE = "unreadable"  # Expired, never stored, or its download kept failing.


@dataclass(frozen=True)
class CheckResult:
    repository_id: int
    id: int  # Each attempt has its own. For a job of Actions it is GitHub's.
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
    check_run: int | None = None  # GitHub's id, where that is not `id`: other apps use one again for a re-run.
    claimed_base: str | None = None  # What the log says the pull request was merged into. A fork can write anything.
    base: str | None = None  # What we have accepted as that commit.
    watched: bool = False  # It ended while `checks.file_issues` named its branch.

    @property
    def github_id(self) -> int:
        return self.check_run or self.id

    @property
    def queued(self) -> tuple[int, str] | None:
        """For a run of the merge queue, the pull request and the commit that it was put on."""
        hit = _QUEUE_BRANCH.fullmatch(self.branch or "")
        return (int(hit[1]), hit[2]) if hit else None

    @property
    def check(self) -> Check:
        return self.app, self.workflow, self.name

    @property
    def source(self) -> str:
        return f"check:{self.id}"


def latest_attempts(results: list[CheckResult]) -> dict[Check, CheckResult]:
    return {result.check: result for result in sorted(results, key=lambda result: (result.completed_at, result.id))}
