"""What a report gives of its reproducer (an input, a command and a version), and what is still to ask for."""

from bot.triage.reproducer.auditing import PARTS, Audit, audit, how_to_get
from bot.triage.reproducer.shell import without_paths

__all__ = ["PARTS", "Audit", "audit", "how_to_get", "without_paths"]
