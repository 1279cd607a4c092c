"""What a report gives of its reproducer (an input, a command and a version), and what is still to ask for."""

from __future__ import annotations

from collections.abc import Sequence

from bot.advice.hints import fitting_hints
from bot.model.failure import Failure
from bot.reproducer.result import PARTS, Audit
from bot.reproducer.shell import without_paths

__all__ = ["PARTS", "Audit", "audit", "how_to_get", "without_paths"]


def audit(texts: Sequence[str], failures: Sequence[Failure], project: str | None = None) -> Audit:
    """`texts` are a thread's body and comments, `failures` those found in them, `project` the repository's name."""
    # Imported late: compiling its patterns would slow the start of every command that never audits.
    from bot.reproducer.auditing import audit_texts

    return audit_texts(texts, failures, project)


def how_to_get(part: str, failure: Failure) -> str:
    """A Markdown phrase of ours for the tool that failed, to follow "**Input**: " or the like."""
    return next(fitting_hints("requests", part, failure)).text
