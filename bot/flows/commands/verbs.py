"""What each `/triage` command does. Each returns its answer, where it has one beyond the reaction."""

from __future__ import annotations

from collections.abc import Callable

from bot.commands.parse import Command
from bot.flows.commands.explaining import explain
from bot.flows.commands.turn import CommandError, Turn
from bot.flows.services import writer_for
from bot.github.errors import RefusedError
from bot.model.correction import is_muted, latest
from bot.model.reference import Reference
from bot.model.secrets import redact
from bot.registry.duplicates import chain
from bot.reply import answers, markers
from bot.store import corrections, threads
from bot.triage.request import digest, parts_to_demand


def look_again(turn: Turn, command: Command, origin: str) -> None:
    if is_muted(turn.corrections()):
        raise CommandError("this thread is muted", "/triage unmute")
    # Forgetting the reply's id lets a deleted one come back. One that is there is found by its marker.
    with turn.workspace.database.write() as connection:
        threads.change(connection, turn.order.repository_id, turn.order.thread, invited=True, reply_id=None)


def duplicate(turn: Turn, command: Command, origin: str) -> None:
    issue, target = turn.conversation.issue, turn.target(command)
    if issue.is_pull:
        raise CommandError("only an issue can be closed as a duplicate", f"/triage known {target}")
    with turn.workspace.database.read() as connection:
        originals = chain(connection, turn.workspace.repository, target)
    if Reference(number=issue.number) in originals:
        cause = (
            "an issue cannot be its own duplicate" if len(originals) == 1 else "that issue is a duplicate of this one"
        )
        raise CommandError(cause, "/triage duplicate #N")
    if (original := turn.issue(target)).is_pull:
        raise CommandError("that is a pull request", f"/triage fixed-by {target}")
    failure = turn.entry(command).failure if command.failure else None
    details = {"closed": issue.state == "open"} | ({"failure": command.failure} if failure else {})
    turn.teach("duplicate", origin, failure, target=str(target), details=details)
    if issue.state == "open":
        writer_for(turn.workspace).close_as_duplicate(issue.number, None if target.repository else original.id)


def known(turn: Turn, command: Command, origin: str) -> None:
    entry, target = turn.entry(command), turn.target(command)
    if target.number and turn.issue(target).is_pull:
        raise CommandError("that is a pull request", f"/triage fixed-by {target}")
    turn.teach("known", origin, entry.failure, target=redact(str(target)), note=redact(command.note))


def fixed_by(turn: Turn, command: Command, origin: str) -> None:
    target = turn.target(command)
    if target.number and not turn.issue(target).is_pull:
        raise CommandError("that is an issue, not a pull request", f"/triage known {target}")
    try:
        if target.commit:
            turn.visit(target).tracker.commit(target.commit)
    except RefusedError:
        raise CommandError("there is no such commit") from None
    turn.teach("fixed-by", origin, target=str(target), subject=_issue_at_hand(turn, command))


def _issue_at_hand(turn: Turn, command: Command) -> str:
    """The known issue that the thread's failure belongs to."""
    issue, taught = turn.conversation.issue, latest(turn.corrections(), "known", "file", "duplicate")
    if taught and taught.target and (turn.order.key in taught.origin or len(turn.snapshot.entries) < 2):
        return taught.target
    entries = [turn.entry(command)] if command.failure or issue.is_pull else turn.snapshot.entries
    if len(entries) == 1 and entries[0].is_known:
        return str(entries[0].links[0].reference)
    if issue.is_pull:
        raise CommandError("this failure belongs to no issue yet", "/triage known REF")
    return f"#{issue.number}"


def distinct(turn: Turn, command: Command, origin: str) -> None:
    target = turn.target(command)
    if target == Reference(number=turn.order.thread):
        raise CommandError("that is this very thread", "/triage distinct #N")
    if target.number:
        turn.issue(target)
    entries = [turn.entry(command)] if command.failure else turn.snapshot.entries
    # The failure is kept with the lesson, so that its next report is not linked there either.
    linked = [entry for entry in entries if len(entries) == 1 or any(it.reference == target for it in entry.links)]
    failure, details = linked[0].failure if linked else None, {"whole_thread": not command.failure}
    turn.teach("distinct", origin, failure, target=str(target), details=details)


def file(turn: Turn, command: Command, origin: str) -> None:
    if not turn.conversation.pull:
        raise CommandError("this is an issue already; the command is for a failure on a pull request")
    entry, workspace = turn.entry(command), turn.workspace
    tracking = [link for link in entry.links if link.is_known and link.state in ("open", None)]
    filed_here = {correction.target for correction in turn.corrections() if correction.verb == "file"}
    if turn.taught_by(origin) or any(str(link.reference) in filed_here for link in entry.links):
        return
    earlier = workspace.tracker.issues_opened_by(turn.conversation.login)
    issue = next((it for it in earlier if it.body.startswith(markers.filed(origin))), None)
    if issue is None and tracking:
        raise CommandError("this failure has an issue already", f"/triage distinct {tracking[0].reference}")
    label = workspace.config.labels.crash if entry.failure.is_crash else None
    words = answers.filed_issue(entry, turn.snapshot, origin, turn.order.thread, turn.url)
    if issue := issue or writer_for(workspace).open_issue(*words, [label] if label else []):
        turn.teach("file", origin, entry.failure, target=f"#{issue.number}")


def needs_repro(turn: Turn, command: Command, origin: str) -> None:
    parts = command.parts or parts_to_demand(turn.snapshot)
    turn.teach("needs-repro", origin, details={"parts": list(parts), "body": digest(turn.conversation.issue.body)})


def note(turn: Turn, command: Command, origin: str) -> None:
    """For a command whose whole effect is derived from its lesson."""
    turn.teach(command.verb, origin)


def undo(turn: Turn, command: Command, origin: str) -> None:
    begun = turn.taught_by(origin)
    with turn.workspace.database.read() as connection:
        last = corrections.get(connection, begun.undoes) if begun and begun.undoes else latest(turn.corrections())
    if last is None:
        raise CommandError("there is no command on this thread to take back")
    turn.teach("undo", origin, undoes=last.id)
    if last.details.get("closed") and turn.workspace.issue(last.thread).state == "closed":
        writer_for(turn.workspace).reopen(last.thread)


def list_commands(turn: Turn, command: Command, origin: str) -> str:
    return answers.help_text()


# `origin` names this one command in this one comment, and makes running it again harmless.
ACTIONS: dict[str, Callable[[Turn, Command, str], str | None]] = {
    "": look_again,
    "duplicate": duplicate,
    "known": known,
    "fixed-by": fixed_by,
    "distinct": distinct,
    "file": file,
    "needs-repro": needs_repro,
    "repro-ok": note,
    "explain": explain,
    "mute": note,
    "unmute": note,
    "undo": undo,
    "help": list_commands,
}
