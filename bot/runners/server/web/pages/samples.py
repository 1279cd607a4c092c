"""Our own example logs, and a made-up tracker to match them against before any repository has the App."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bot.known.reading import read_failures
from bot.model.fix import Fix
from bot.pipeline.load.reader import Reader
from bot.runners.in_memory import InMemoryTracker

FOLDER = Path(__file__).parent / "logs"
_LISTED = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))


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
def tracker() -> Reader:
    """For the one thread that answers pastes."""
    made_up = InMemoryTracker()
    for issue in _LISTED["issues"]:
        failures = read_failures((FOLDER / issue["file"]).read_text("utf-8"))
        made_up.add(issue["number"], failures, issue["title"], Fix(**issue["fix"]) if "fix" in issue else None)
    return replace(made_up.reader, repository=replace(made_up.reader.repository, html_url=""))


@cache
def no_tracker() -> Reader:
    return InMemoryTracker(history_read=False).reader
