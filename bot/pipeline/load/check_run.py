"""Loads our own check run, and keeps its annotations to the lines that are truly the head's."""

from __future__ import annotations

from bot.github.errors import RefusedError
from bot.github.tracker import Tracker
from bot.github.types import Pull
from bot.reply.check_run import Note, OurCheckRun
from bot.reply.markers import CHECK_NAME

_MOST_FILES = 10


def load_check_run(tracker: Tracker, head: str, app_id: int) -> OurCheckRun | None:
    runs = tracker.check_runs(head, check_name=CHECK_NAME, app_id=app_id)
    run = next((run.id for run in runs if run.app_id == app_id), None)
    return OurCheckRun(run, tracker.check_output(run)[0], tracker.annotations(run)) if run else None


def on_true_lines(tracker: Tracker, pull: Pull, wanted: list[Note]) -> list[Note]:
    """A check that built the merge counts lines as the head does only in a file that the base has not changed since."""
    doubtful = list(dict.fromkeys(note.path for note in wanted if note.built_merge))
    if not doubtful:
        return wanted
    try:
        fork_point = tracker.ancestry(pull.base.sha, pull.head.sha).merge_base
    except RefusedError:
        return [note for note in wanted if not note.built_merge]
    if fork_point == pull.base.sha:
        return wanted
    same = {
        it for it in doubtful[:_MOST_FILES] if tracker.object_id(it, fork_point) == tracker.object_id(it, pull.base.sha)
    }
    return [note for note in wanted if not note.built_merge or note.path in same]
