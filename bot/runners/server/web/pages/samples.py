"""Our own example logs, and a made-up tracker to match them against before any repository has the App."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bot.model.classes import FrameRules
from bot.model.sighting import Sighting
from bot.registry import examples
from bot.registry.reading import failures_in
from bot.store import issues, repositories
from bot.store.database import Database
from bot.store.issues import StoredIssue
from bot.store.repositories import Repository

FOLDER = Path(__file__).parent / "logs"
_LISTED = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))

# With no slash, its name is that of no real repository.
TRACKER = Repository(0, "example", private=False, html_url="", default_branch="main", history_read=True)


@dataclass(frozen=True)
class Sample:
    name: str
    label: str
    text: str


SAMPLES = {
    name: Sample(name, sample["label"], (FOLDER / sample["file"]).read_text("utf-8"))
    for name, sample in _LISTED["samples"].items()
}


@cache
def tracker_database() -> Database:
    """For the one thread that answers pastes."""
    database = Database.in_memory()
    with database.write() as connection:
        repositories.describe(connection, TRACKER)
        for issue in _LISTED["issues"]:
            number, fix = issue["number"], issue.get("fix")
            state, source = "closed" if fix else "open", f"body:{number}"
            issues.describe(connection, [StoredIssue(TRACKER.id, number, issue["title"], "", state, None, None, 0, 0)])
            issues.change(connection, TRACKER.id, number, fix=fix)
            failures = failures_in((FOLDER / issue["file"]).read_text("utf-8"))
            seen = [Sighting(TRACKER.id, source, failure, number, number, f"#{number}") for failure in failures]
            examples.record(connection, TRACKER.id, source, seen, FrameRules())
    return database
