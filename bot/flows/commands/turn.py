"""What a command works with: the thread, its numbered failures, and the means to teach a lesson."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.commands.parse import Command
from bot.flows.threads.conversation import Conversation
from bot.github.errors import NotFoundError
from bot.github.types import Issue
from bot.model.correction import Correction
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.model.sighting import Sighting
from bot.registry import examples, homes
from bot.registry.duplicates import read_reference
from bot.registry.workspace import Workspace, schedule_reconcile
from bot.snapshot import Entry, Snapshot
from bot.store import corrections, threads
from bot.store.database import Connection
from bot.store.pending_commands import PendingCommand


class CommandError(Exception):
    """A command that changes nothing. `cause` is Markdown of ours."""

    def __init__(self, cause: str, nearest: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.nearest = cause, nearest


@dataclass(frozen=True)
class Turn:
    workspace: Workspace
    conversation: Conversation
    gather: Callable[[], Snapshot]
    order: PendingCommand
    url: str

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.gather()

    def corrections(self) -> list[Correction]:
        """Those in force, an earlier command's in this very comment included."""
        with self.workspace.database.read() as connection:
            return corrections.of_thread(connection, self.order.repository_id, self.order.thread)

    def taught_by(self, origin: str) -> Correction | None:
        with self.workspace.database.read() as connection:
            return corrections.with_origin(connection, self.order.repository_id, origin)

    def entry(self, command: Command) -> Entry:
        """The failure that the command names, or the only one."""
        entries = self.snapshot.entries
        if not entries:
            raise CommandError("there is no failure in this thread")
        if command.failure and command.failure <= len(entries):
            return entries[command.failure - 1]
        own = [entry for entry in entries if entry.is_own] or list(entries)
        if command.failure is None and len(own) == 1:
            return own[0]
        example = " ".join(filter(None, ("/triage", command.verb, str(command.target or ""), "failure 1")))
        raise CommandError(f"name a failure by its number, from 1 to {len(entries)}", example)

    def target(self, command: Command) -> Reference:
        assert command.target
        return command.target.seen_from(self.workspace.repository.name)

    def visit(self, reference: Reference) -> Workspace:
        if home := homes.find_home(self.workspace, reference):
            return self.workspace.visit(home)
        raise CommandError("that repository does not exist or is private")

    def issue(self, reference: Reference) -> Issue:
        try:
            return self.visit(reference).issue(reference.number or 0)
        except NotFoundError:
            raise CommandError("there is no such issue or pull request") from None

    def teach(self, verb: str, origin: str, failure: Failure | None = None, **fields: Any) -> Correction:
        """With `failure`, the lesson is about that one alone, and unless it is `distinct` makes it an example."""
        order, rules = self.order, self.workspace.config.frame_rules
        new = Correction(
            order.repository_id, order.thread, origin, verb, order.actor, self.url, order.given_at, **fields
        )
        with self.workspace.database.write() as connection:
            correction = corrections.append(connection, new)
            if failure:
                issue = None if verb == "distinct" else correction.target
                seen = Sighting(order.repository_id, correction.source, failure, order.given_at, None, issue, self.url)
                examples.record(connection, order.repository_id, correction.source, [seen], rules)
            undone = corrections.get(connection, correction.undoes) if correction.undoes else None
            if undone:
                examples.forget(connection, order.repository_id, sources=[undone.source])
            self._tell_linking(connection, undone or correction)
        return correction

    def _tell_linking(self, connection: Connection, correction: Correction) -> None:
        """Other replies may show the issue that this lesson closes, annotates or gives a fix."""
        repository = self.workspace.repository
        about = {"duplicate": f"#{correction.thread}", "known": correction.target, "fixed-by": correction.subject}.get(
            correction.verb
        )
        if about:
            reference = read_reference(about, repository, repository)
            home = homes.stored_home(connection, repository, reference)
            key = (home.id, [f"#{reference.number}"]) if home else (repository.id, [about])
            schedule_reconcile(connection, self.workspace.jobs, threads.linking(connection, *key))
