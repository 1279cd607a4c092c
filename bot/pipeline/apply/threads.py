"""Stores what the bot remembers of a thread."""

from __future__ import annotations

from bot.actions import ChangeThread, Reconcile, RecordCommand, RecordLinks
from bot.store import issues, pending_commands, repositories, threads
from bot.store.database import Connection


def record_command(connection: Connection, change: RecordCommand) -> None:
    (pending_commands.finish if change.pending.outcome else pending_commands.add)(connection, change.pending)


def change(connection: Connection, change: ChangeThread) -> list[Reconcile]:
    threads.change(connection, change.repository, change.number, **change.values)
    if not change.values.get("provisional") or not (own := repositories.get(connection, change.repository)):
        return []
    # The last tracker may have been read to its end while we were looking.
    is_all_read = all(it.history_read for it in repositories.with_upstreams(connection, own))
    return [Reconcile(change.repository, change.number)] if is_all_read else []


def record_links(connection: Connection, change: RecordLinks) -> list[Reconcile]:
    """From now on, news of these issues asks for another look. So does any since they were read."""
    thread = change.thread
    threads.set_links(connection, thread.repository_id, thread.number, change.links, change.opened_at)
    for link, as_of in change.links.items():
        issue = issues.get(connection, link.home_id, int(link.issue[1:])) if link.issue.startswith("#") else None
        if issue and issue.updated_at > as_of:
            return [Reconcile(thread.repository_id, thread.number)]
    return []
