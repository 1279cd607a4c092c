"""Keeps our neutral check run, which annotates each changed line that is in a failure's stack."""

from __future__ import annotations

from bot.flows.services import writer_for
from bot.github.errors import RefusedError
from bot.github.tracker import Tracker
from bot.github.types import Annotation, Pull
from bot.github.writer import CHECK_NAME
from bot.registry.workspace import Workspace
from bot.reply.check_run import Note, notes, summary
from bot.snapshot import Snapshot
from bot.store import threads
from bot.store.threads import Thread
from bot.triage.decide import Decision

_MOST_FILES = 10


def write_check_run(
    workspace: Workspace, pull: Pull, thread: Thread, decision: Decision, snapshot: Snapshot, app_id: int
) -> None:
    if not snapshot.is_open:
        return
    tracker, head = workspace.tracker, pull.head.sha
    wanted = _on_true_lines(tracker, pull, notes(decision, snapshot))
    if not wanted and thread.annotated != head:
        return
    runs = tracker.check_runs(head, check_name=CHECK_NAME, app_id=app_id)
    run = next((run.id for run in runs if run.app_id == app_id), None)
    # Annotations only add up, so those that are there are looked at first.
    there = {(it.path, it.start_line, it.title) for it in tracker.annotations(run)} if run else set()
    added = [
        Annotation(path=note.path, start_line=note.line, title=note.title, message=note.message)
        for note in wanted
        if (note.path, note.line, note.title) not in there
    ]
    title, text = summary(wanted)
    with workspace.database.write() as connection:
        threads.change(connection, thread.repository_id, thread.number, annotated=head)
    if added or (run and tracker.check_output(run)[0] != title):
        writer_for(workspace).report(run, head, title, text, added)


def _on_true_lines(tracker: Tracker, pull: Pull, wanted: list[Note]) -> list[Note]:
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
