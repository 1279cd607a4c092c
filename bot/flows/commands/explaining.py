"""`/triage explain`: the evidence for a match or a near miss."""

from __future__ import annotations

from bot.commands.parse import Command
from bot.flows.commands.turn import CommandError, Turn
from bot.match import Comparison, compare
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.registry.learning import learn_thread
from bot.registry.linker import Linker
from bot.reply import answers
from bot.store import sightings

_MOST_FAILURES = 3
_RANKS = {"known": 2, "related": 1, None: 0}

Evidence = tuple[Reference, Comparison]


def explain(turn: Turn, command: Command, origin: str) -> str:
    snapshot = turn.snapshot
    entries = [turn.entry(command)] if command.failure or not snapshot.entries else snapshot.entries[:_MOST_FAILURES]
    theirs = _examples(turn, turn.target(command)) if command.target else []
    parts = []
    for position, entry in enumerate(entries, command.failure or 1):
        if command.target:
            evidence = [
                (turn.target(command), compare(entry.failure, it, snapshot.config.frame_rules)) for it in theirs
            ]
        else:
            evidence = _nearest(turn, entry.failure)
        best = max(evidence, key=lambda it: (_RANKS[it[1].confidence], it[1].score), default=None)
        number = position if len(snapshot.entries) > 1 else None
        parts.append(answers.explanation(*best, number, snapshot) if best else answers.nothing_alike(number))
    return "\n\n".join(parts)


def _nearest(turn: Turn, failure: Failure) -> list[Evidence]:
    linker = Linker(turn.workspace, turn.order.thread, is_issue=not turn.conversation.issue.is_pull)
    return [(lead.chain[0], lead.comparison) for home in linker.homes for lead in linker.leads(home, failure)[:1]]


def _examples(turn: Turn, target: Reference) -> list[Failure]:
    with turn.workspace.database.read() as connection:
        found = sightings.examples_of(connection, turn.order.repository_id, str(target))
    if target.number and (target.repository or not found):
        issue, home = turn.issue(target), turn.visit(target)
        if not issue.is_pull:
            learn_thread(home, issue, home.tracker.comments(issue.number))
        with home.database.read() as connection:
            found += sightings.examples_of(connection, home.repository.id, f"#{target.number}")
    if not found:
        raise CommandError("that issue shows no failure to compare with", "/triage explain")
    return [sighting.failure for sighting in found]
