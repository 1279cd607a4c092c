"""Words that ask for a reproducer, or show the one in an archive."""

from __future__ import annotations

from collections.abc import Sequence

from bot.model.failure import Failure
from bot.model.names import file_name
from bot.reply.decision import Request
from bot.reply.escape import block, code
from bot.reply.markers import REMINDER
from bot.reproducer import PARTS, AttachedFile, how_to_get

_BREAKS = "\r\n"
_NO_FAILURE = Failure(tool="", kind="")


def ask(request: Request) -> str:
    """Empty once there is nothing left to ask."""
    if request.reproduced_in:
        return f"#{request.reproduced_in} reports the same bug, with a reproducer."
    archives = ", ".join(code(name, 80) for name in request.archives[:3])
    lines = [_item(part, request, archives) for part in PARTS if part in request.missing + request.supplied]
    paragraphs = [_fold(request.shown)] if request.shown else []
    paragraphs += [f"Could not open {code(it.name, 80)}: {it.cause}." for it in request.unopened[:3]]
    if request.unopened and not archives:
        paragraphs.append("Could you paste the crash report into the issue as text?")
    if request.missing:
        purpose = "To reproduce this" if request.blocks or request.supplied else "To tell whether you have the fix"
        paragraphs += [f"{purpose}, could you add the following?", "\n".join(lines)]
    if request.missing and request.command and "command" not in request.missing:
        paragraphs.append(f"The command seems to be {code(request.command, 400)}.")
    if archives and "input" not in request.missing:
        paragraphs.append(f"Could you paste the input and the commands from {archives} into the issue as text?")
    return "\n\n".join(paragraphs)


def remind(login: str, request: Request) -> str:
    parts = " and the ".join(request.missing)
    return f"{REMINDER}\n@{login}, could you add the {parts}? The comment above says how to get what is needed."


def _fold(files: Sequence[AttachedFile]) -> str:
    names = ", ".join(code(name, 80) for name in dict.fromkeys(file_name(file.link) for file in files))
    shown = "\n\n".join(f"{code(file.name, 120)}\n\n{block((file.text or '').strip(_BREAKS), 8_000)}" for file in files)
    summary = "<summary>The reproducer, unpacked</summary>"
    return f"<details>{summary}\n\nFrom {names}. It has not been run.\n\n{shown}\n\n</details>"


def _item(part: str, request: Request, archives: str) -> str:
    if part not in request.missing:
        return f"- [x] **{part.capitalize()}**"
    if part == "input" and archives:
        return f"- [ ] **Input**: the contents of {archives}, pasted here as text."
    return f"- [ ] **{part.capitalize()}**: {how_to_get(part, request.failure or _NO_FAILURE).rstrip('.')}."
