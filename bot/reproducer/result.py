"""What an audit finds."""

from __future__ import annotations

from dataclasses import dataclass

PARTS = ("input", "command", "version")


@dataclass(frozen=True, slots=True)
class Audit:
    missing: tuple[str, ...]  # Of PARTS, in their order.
    archives: tuple[str, ...] = ()  # File names.
    relies_on_archive: bool = False  # The steps need an archive, and nobody has posted its contents since.
    command: str | None = None  # Without the reporter's paths.
    versions: tuple[str, ...] = ()  # The failing project's commits, then its releases. Nothing doubtful.
