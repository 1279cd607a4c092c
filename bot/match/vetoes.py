"""What rules a match out, however much else agrees."""

from __future__ import annotations

from bot.match.kinds import Fault, can_be_one_bug
from bot.match.profile import Profile


def veto(left: Profile, right: Profile) -> str | None:
    """The reason, in our own words."""
    if not can_be_one_bug(left.fault, right.fault):
        return "These are different kinds of failure."
    ours, theirs = left.message.wording.subjects, right.message.wording.subjects
    if ours and theirs and ours != theirs:
        return "The messages name different opcodes, operations or types."
    if left.fault is Fault.TEST and left.test != right.test:
        return "Different tests fail."
    return None
