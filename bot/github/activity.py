"""Reads what has happened in a repository, for a runner that was not told of it as it happened."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from bot.github.api import PAGE_SIZE, Api
from bot.github.errors import NotFoundError, RefusedError
from bot.github.types import CheckRun, Commit, Payload, Time, User, WorkflowRun, timestamp
from bot.model.workflow import WORKFLOW_PATH

_MOST_RUNS = 1000  # GitHub lists no more.


class Reaction(Payload):
    content: str = ""
    user: User = User()


class ListedRun(WorkflowRun):
    id: int
    conclusion: str = ""
    run_attempt: int = 1
    updated_at: Time = 0

    @property
    def is_ours(self) -> bool:
        return self.path.partition("@")[0] == WORKFLOW_PATH

    def is_ci_of(self, repository: int) -> bool:
        """It built that repository's own code. Runs for other events only name its default branch."""
        builds = not self.is_ours and self.event not in ("issues", "issue_comment", "workflow_run")
        return builds and self.head_repository_id == repository


@dataclass(frozen=True)
class Activity:
    api: Api
    id: int  # The repository's.

    def newest(self, listing: str) -> list[Any]:
        """The most recently updated page of "issues" or "issues/comments"."""
        query = {"sort": "updated", "direction": "desc"} | ({"state": "all"} if listing == "issues" else {})
        return list(self.api.page(self._path(f"/{listing}"), {"per_page": PAGE_SIZE, **query}).data)

    def reactions(self, listing: str, comment: int) -> list[Reaction] | None:
        """None if the comment is gone. `listing` is "issues" or "pulls"."""
        try:
            return list(map(Reaction.model_validate, self._all(f"/{listing}/comments/{comment}/reactions")))
        except NotFoundError:
            return None

    def runs_since(self, created: float) -> list[ListedRun]:
        """The finished ones, the newest first."""
        query = {"status": "completed", "created": f">={timestamp(created)}"}
        return list(map(ListedRun.model_validate, self._all("/actions/runs", query, "workflow_runs", _MOST_RUNS)))

    def runs_on(self, branch: str, created_until: float) -> list[ListedRun]:
        """The latest ones on a branch of that name, a fork's too."""
        query = {"branch": branch, "created": f"<={timestamp(created_until)}"}
        listed = map(ListedRun.model_validate, self._all("/actions/runs", query, "workflow_runs"))
        return [run for run in listed if run.created_at <= created_until]

    def run(self, run: int) -> ListedRun:
        return ListedRun.model_validate(self.api.request("GET", self._path(f"/actions/runs/{run}")).data)

    def jobs(self, run: int) -> list[CheckRun]:
        """Of every attempt. A job has the id of its check run."""
        listed = self._all(f"/actions/runs/{run}/jobs", {"filter": "all"}, "jobs", _MOST_RUNS)
        return [CheckRun.model_validate({**job, "app": {"slug": "github-actions"}}) for job in listed]

    def check_run(self, check_run: int) -> CheckRun | None:
        try:
            return CheckRun.model_validate(self.api.request("GET", self._path(f"/check-runs/{check_run}")).data)
        except NotFoundError:
            return None

    def commits(self, branch: str, since: float, path: str = "") -> list[Commit]:
        query = {"sha": branch, "since": timestamp(since)} | ({"path": path} if path else {})
        try:
            return list(map(Commit.model_validate, self._all("/commits", query, most=3 * PAGE_SIZE)))
        except RefusedError as error:
            if error.status not in (404, 409):  # The repository has no commit yet.
                raise
            return []

    def _all(
        self, path: str, query: dict[str, str] | None = None, key: str | None = None, most: int = PAGE_SIZE
    ) -> Iterator[Any]:
        return islice(self.api.pages(self._path(path), query, key), most)

    def _path(self, path: str) -> str:
        return f"/repositories/{self.id}{path}"
