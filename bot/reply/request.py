"""Words that ask for a reproducer."""

from __future__ import annotations

from bot.model.failure import Failure
from bot.reply.decision import Request
from bot.reply.escape import code
from bot.reproducer import PARTS, how_to_get

_NO_FAILURE = Failure(tool="", kind="")


def ask(request: Request) -> str:
    """Empty once there is nothing left to ask."""
    archives = ", ".join(code(name, 80) for name in request.archives[:3])
    lines = [_item(part, request, archives) for part in PARTS if part in request.missing + request.supplied]
    paragraphs = ["To reproduce this, could you add the following?", "\n".join(lines)] if request.missing else []
    if request.missing and request.command and "command" not in request.missing:
        paragraphs.append(f"The command seems to be {code(request.command, 400)}.")
    if archives and "input" not in request.missing:
        paragraphs.append(f"Could you paste the input and the commands from {archives} into the issue as text?")
    return "\n\n".join(paragraphs)


def _item(part: str, request: Request, archives: str) -> str:
    if part not in request.missing:
        return f"- [x] **{part.capitalize()}**"
    if part == "input" and archives:
        return f"- [ ] **Input**: the contents of {archives}, pasted here as text."
    return f"- [ ] **{part.capitalize()}**: {how_to_get(part, request.failure or _NO_FAILURE).rstrip('.')}."
