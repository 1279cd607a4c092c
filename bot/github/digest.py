"""Finds the issue that holds the digest."""

from __future__ import annotations

from bot.github.tracker import Tracker
from bot.github.types import Issue


def find_digest(tracker: Tracker, login: str) -> Issue | None:
    """Among all that `login` has opened, however many came after it: one that is missed would be filed again."""
    listed = tracker.api.pages(f"/repositories/{tracker.id}/issues", {"creator": login, "state": "all"})
    return next((it for it in map(Issue.model_validate, listed) if it.is_digest and it.user.login == login), None)
