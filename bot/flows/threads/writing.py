"""Makes a thread's reply and labels what was decided, writing only the difference. What a person removed stays away."""

from __future__ import annotations

from dataclasses import replace

from bot.flows.services import writer_for
from bot.flows.threads.conversation import Conversation
from bot.github.types import TimelineEvent
from bot.model.correction import latest
from bot.registry.workspace import Workspace
from bot.reply import markers
from bot.reply.reply import render
from bot.snapshot import Snapshot
from bot.store import threads
from bot.store.threads import Thread
from bot.triage.decide import Decision


def write_reply(
    workspace: Workspace, conversation: Conversation, thread: Thread, decision: Decision, snapshot: Snapshot
) -> tuple[str, Thread]:
    """Says what became of the reply: "posted", "edited", "unchanged" or "nothing"."""
    reply = conversation.comment("comment", thread.reply_id or 0) or conversation.ours(markers.REPLY)
    if reply is None and (thread.reply_id or not decision.speaks or not decision.starts):
        return "nothing", thread
    # Noted first, since a comment may come to be although its request fails.
    _note_what_is_said(workspace, thread, decision, snapshot)
    body, writer = render(decision, snapshot), writer_for(workspace)
    if reply is None:
        outcome, reply_id = "posted", writer.comment(thread.number, body)
    else:
        outcome, reply_id = "unchanged", reply.id
        if reply.body.split() != body.split():
            writer.edit_comment(reply.id, body)
            outcome = "edited"
    if reply_id != thread.reply_id:
        with workspace.database.write() as connection:
            threads.change(connection, thread.repository_id, thread.number, reply_id=reply_id)
    return outcome, replace(thread, reply_id=reply_id)


def _note_what_is_said(workspace: Workspace, thread: Thread, decision: Decision, snapshot: Snapshot) -> None:
    named = [*(result for item in decision.items for result in item.entry.results), *decision.other_jobs]
    checks = sorted({result.id for result in (*named, *(snapshot.pull.named if snapshot.pull else ()))})
    requested = sorted({*thread.requested, *(decision.request.missing if decision.request else ())})
    if (checks, requested) != (thread.checks, thread.requested):
        with workspace.database.write() as connection:
            threads.change(connection, thread.repository_id, thread.number, checks=checks, requested=requested)


def write_labels(workspace: Workspace, conversation: Conversation, decision: Decision, snapshot: Snapshot) -> None:
    """The thread's events say who last added or removed each label, so there is nothing for us to remember."""
    config, number = snapshot.config, conversation.issue.number
    present = {label.name.lower(): label.name for label in conversation.issue.labels}
    wanted = {label.lower(): label for label in decision.labels}
    managed = (config.labels.crash, config.reproducer.label, *(label for area in config.areas for label in area.labels))
    missing = [name for name in wanted if name not in present and decision.starts]
    stale = [name for name in present if name not in wanted and name in {label.lower() for label in managed if label}]
    if snapshot.is_unconfigured or not (missing or stale):
        return
    last = {
        it.label.name.lower(): it for it in workspace.tracker.events(number) if it.event in ("labeled", "unlabeled")
    }
    writer = writer_for(workspace)
    if added := [wanted[name] for name in missing if not _was_removed(last.get(name), conversation, snapshot)]:
        writer.add_labels(number, added)
    for name in stale:
        if name in last and last[name].actor.login == conversation.login:
            writer.remove_label(number, present[name])


def _was_removed(event: TimelineEvent | None, conversation: Conversation, snapshot: Snapshot) -> bool:
    """By a person. A later `needs-repro` brings the reproducer's label back."""
    if event is None or event.actor.login == conversation.login:
        return False
    demand = latest(snapshot.corrections, "needs-repro")
    is_reproducer = event.label.name.lower() == (snapshot.config.reproducer.label or "").lower()
    return not (is_reproducer and demand and demand.given_at > event.created_at)
