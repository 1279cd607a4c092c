"""Words that answer a command, and the issue that `/triage file` opens."""

from __future__ import annotations

from collections.abc import Sequence

from bot.commands.parse import VERBS
from bot.config import CONFIG_PATH
from bot.match import Comparison, Row
from bot.model.culprit import title
from bot.model.reference import Reference
from bot.reply import markers
from bot.reply.entry import how_to_reproduce, jobs
from bot.reply.escape import block, cell, code, line, link
from bot.reply.links import point_at
from bot.snapshot import Entry, Snapshot

_MOST_ROWS = 30
_MOST_CHARACTERS = 19_000
_OUTCOMES = {"known": "The same bug as", "related": "Close to", None: "Not the same bug as"}


def answer(key: str, parts: Sequence[str], refused: str | None = None) -> str:
    """`refused` is the person whose errors are all that it holds."""
    kept: list[str] = []
    for part in dict.fromkeys(parts):
        if sum(map(len, kept)) + len(part) < _MOST_CHARACTERS:
            kept.append(part)
    return f"{markers.answer(key)}{markers.refused(refused) if refused else ''}\n" + "\n\n".join(kept)


def refusal(typed: str, cause: str, nearest: str | None) -> str:
    return f"{code(typed, 100)}: {cause}." + (f" Try {code(nearest)}." if nearest else "")


def broken_config(error: str) -> str:
    return f"`{CONFIG_PATH}` is broken, so nothing is done until it is mended: {code(error, 400)}"


def help_text() -> str:
    rows = [f"| `{verb.usage}` | {verb.summary} |" for verb in VERBS]
    open_to_author = ", ".join(f"`{f'/triage {verb.name}'.strip()}`" for verb in VERBS if verb.author_may_use)
    return "\n".join(
        [
            "| Command | Does |",
            "|---|---|",
            *rows,
            "",
            "Add `failure 2` to name one of several failures.",
            f"Commands take the triage role; a thread's author may use {open_to_author}.",
        ]
    )


def explanation(other: Reference, comparison: Comparison, number: int | None, snapshot: Snapshot) -> str:
    subject = f"Failure {number}: " if number else ""
    rows = list(map(_row, comparison.rows[:_MOST_ROWS]))
    head = (
        f"{subject}**{_OUTCOMES[comparison.confidence]}** {point_at(other, snapshot)} (score {comparison.score:.2f})."
    )
    why = comparison.why.rstrip(".")
    table = ["", "| | Here | There | |", "|---|---|---|---|", *rows] if rows else []
    return "\n".join([f"{head} {why[:1].upper()}{why[1:]}.", *table])


def _row(row: Row) -> str:
    left, right = (cell(text) if text else "" for text in (row.left, row.right))
    return f"| {'=' if row.agrees else '≠'} | {left} | {right} | {row.note} |"


def nothing_alike(number: int | None) -> str:
    subject = f"failure {number}" if number else "this failure"
    return f"No known issue shares a distinctive frame or message with {subject}."


def filed_issue(entry: Entry, snapshot: Snapshot, origin: str, pull: int, command_url: str) -> tuple[str, str]:
    """Its title and body."""
    failure = entry.failure
    where = f"In {jobs(entry.results)} at {code(entry.results[0].sha[:12])}, on" if entry.results else "On"
    paragraphs = [
        f"{markers.filed(origin)}\n{where} #{pull}. Filed by {link('`/triage file`', command_url)}.",
        f"Test: {code(failure.test)}" if failure.test else "",
        how_to_reproduce(entry),
        block(failure.excerpt or failure.message, 40_000),
    ]
    return line(title(failure, snapshot.config.frame_rules), 200), "\n\n".join(filter(None, paragraphs))
