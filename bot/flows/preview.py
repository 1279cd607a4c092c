"""The reply that a text would get as a new issue, without GitHub."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bot.config import Config
from bot.registry.known import KnownIssues
from bot.registry.linker import Linker
from bot.registry.reading import failures_in
from bot.registry.workspace import Workspace
from bot.reply.reply import render
from bot.snapshot import Entry, Place, Snapshot, Text
from bot.triage.decide import Decision, decide
from bot.triage.entries import fold

_MOST_LINKED = 50


@dataclass(frozen=True)
class Preview:
    snapshot: Snapshot
    decision: Decision

    @property
    def reply(self) -> str | None:
        """None where the bot would stay silent."""
        return render(self.decision, self.snapshot) if self.decision.speaks else None

    @property
    def on_request(self) -> str:
        """What a bare `/triage` would bring."""
        invited = replace(self.snapshot, is_invited=True)
        return render(decide(invited), invited)


def preview(text: str, workspace: Workspace | None = None, number: int | None = None) -> Preview:
    """With a workspace, matches against what is stored of that repository; with a number, of its earlier issues."""
    config = workspace.config if workspace else Config()
    found = (Entry(it, (Place("body"),)) for it in failures_in(text) if it.tool not in config.tools.ignore)
    entries = fold(found, config.frame_rules)
    snapshot = Snapshot(config, tuple(entries[:_MOST_LINKED]), texts=(Text(text),), omitted=len(entries[_MOST_LINKED:]))
    if workspace:
        repository = workspace.repository
        linker = Linker(workspace, number, is_issue=True, known=KnownIssues(workspace, most_refreshed=0))
        linked = tuple(replace(entry, links=linker.links(entry.failure)) for entry in snapshot.entries)
        snapshot = replace(
            snapshot,
            entries=linked,
            repository=repository.name,
            origin=repository.origin,
            history_read=repository.history_read,
        )
    return Preview(snapshot, decide(snapshot))
