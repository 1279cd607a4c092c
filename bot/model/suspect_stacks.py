"""The stacks whose code may be at fault."""

from __future__ import annotations

from bot.model.failure import Failure, Stack


def suspect_stacks(failure: Failure) -> list[Stack]:
    """A buffer may have been made too small. Who allocated what another freed, or started a thread, did no wrong."""
    roles = ("crash", "other", "freed" if failure.stack("freed") else "allocated")
    return [stack for role in roles if (stack := failure.stack(role))]
