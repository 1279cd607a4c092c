"""Looks up how a known issue stands now: its state, a maintainer's note and its fix."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace

from bot.github.errors import GitHubError, NotFoundError, RefusedError
from bot.model.correction import Correction, latest
from bot.model.fix import Fix
from bot.model.reference import Reference
from bot.registry import homes
from bot.registry.duplicates import read_reference
from bot.registry.fixes import confirm, find_fix
from bot.registry.learning import forget_issue, learn_issues
from bot.registry.workspace import Workspace
from bot.snapshot import Link
from bot.store import corrections, issues
from bot.store.issues import StoredIssue
from bot.store.repositories import Repository

log = logging.getLogger(__name__)

_MOST_REFRESHED = 10  # Past that, a reply names an issue in one line, for which the stored state will do.


class KnownIssues:
    """Remembers its answers for one look at a thread. Another repository that fails never holds that up."""

    def __init__(self, workspace: Workspace, most_refreshed: int = _MOST_REFRESHED) -> None:
        self._workspace, self._most_refreshed = workspace, most_refreshed
        self._answers: dict[Reference, Link | None] = {}

    def describe(self, chain: Sequence[Reference]) -> Link | None:
        """The last issue of a chain of duplicates that still exists, as a known link."""
        if chain[0] not in self._answers:
            refresh = len(self._answers) < self._most_refreshed
            links = (self._describe(chain[:end], refresh) for end in range(len(chain), 0, -1))
            self._answers[chain[0]] = next(filter(None, links), None)
        return self._answers[chain[0]]

    def _describe(self, chain: Sequence[Reference], refresh: bool) -> Link | None:
        workspace, reference, names = self._workspace, chain[-1], set(map(str, chain))
        is_original = len(chain) > 1 and not reference.url
        if refresh and not self._refresh(reference):
            return None
        with workspace.database.read() as connection:
            home = homes.stored_home(connection, workspace.repository, reference)
            issue = home and issues.get(connection, home.id, reference.number or 0)
            taught = [it for name in names for it in corrections.naming(connection, workspace.repository.id, name)]
            taught += corrections.of_thread(connection, home.id, reference.number or 0) if home else []
        if is_original and not issue:  # Private, or a pull request: the duplicate is the best that a reader can open.
            return None
        noted = latest([correction for correction in taught if correction.note and correction.target in names], "known")
        told = latest(taught, "fixed-by")
        fix = self._told_fix(told, home) if told and refresh else None
        if home and issue:
            fix = fix or (issue.fix and self._seen_from_here(Fix(**issue.fix), home)) or None
        title, state = (issue.title, _state(issue)) if issue else ("", None)
        note, home_id = noted.note if noted else "", home.id if home else None
        return Link(
            reference,
            "known",
            title=title,
            state=state,
            note=note,
            fix=fix,
            home_id=home_id,
            as_of=issue.updated_at if issue else 0,
        )

    def _refresh(self, reference: Reference) -> bool:
        """Stores the issue as it is now. False if it is gone."""
        try:
            home = homes.find_home(self._workspace, reference)
            return not (home and reference.number) or _refresh(self._workspace.visit(home), reference.number)
        except GitHubError as error:
            if not reference.repository and not isinstance(error, RefusedError):
                raise  # The thread's own repository is worth waiting for.
            log.info("used what was stored of an issue", extra={"issue": str(reference), "cause": str(error)})
            return True

    def _told_fix(self, correction: Correction, issue_home: Repository | None) -> Fix | None:
        viewer = self._workspace.repository
        teacher = issue_home if issue_home and correction.repository_id == issue_home.id else viewer
        change = read_reference(correction.target or "", teacher, viewer)
        try:
            home = homes.find_home(self._workspace, change)
            fix = home and confirm(self._workspace.visit(home), change)
        except GitHubError as error:
            log.info("cannot confirm a fix", extra={"fix": str(change), "cause": str(error)})
            return None
        return self._seen_from_here(fix, home) if fix and home else None

    def _seen_from_here(self, fix: Fix, home: Repository) -> Fix:
        return replace(fix, repository=None if home.id == self._workspace.repository.id else home.name)


def _refresh(home: Workspace, number: int) -> bool:
    try:
        issue = home.issue(number)
    except NotFoundError:
        forget_issue(home, number)
        return False
    if not issue.is_pull:
        learn_issues(home, [issue])
        fix = find_fix(home, issue)
        with home.database.write() as connection:
            issues.change(connection, home.repository.id, number, fix=fix and asdict(fix))
    return True


def _state(issue: StoredIssue) -> str:
    if issue.state == "closed" and issue.state_reason in ("not_planned", "duplicate"):
        return issue.state_reason
    return issue.state
