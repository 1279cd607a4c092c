"""Files as known issues, linked as the bot links issues."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bot.config import Config
from bot.model.failure import Failure
from bot.model.reference import Reference
from bot.pipeline.load.links import Linker
from bot.runners.in_memory import InMemoryTracker
from bot.snapshot import Link

_FIRST_NUMBER = 900_000_000  # Above any issue that a rule in the config may name.


@dataclass(frozen=True, slots=True)
class FileMatch:
    ref: str
    confidence: str
    score: float
    why: str


class KnownFiles:
    def __init__(self, config: Config | None) -> None:
        self._tracker = InMemoryTracker(config)
        self._linker = Linker(self._tracker.reader)
        # A path need not be valid text, and the same one may be given twice, so the tracker holds numbers instead.
        self._paths: dict[Reference, str] = {}

    def add(self, path: str, failures: Sequence[Failure]) -> None:
        """A file added earlier is an earlier report."""
        if failures:
            number = _FIRST_NUMBER + len(self._paths)
            self._paths[Reference(number=number)] = path
            self._tracker.add(number, failures)

    def matches(self, failure: Failure) -> list[FileMatch]:
        return list(map(self._match, self._linker.links(failure)))

    def _match(self, link: Link) -> FileMatch:
        ref = self._paths.get(link.reference, str(link.reference))
        return FileMatch(
            ref, link.confidence, link.score, link.note or f"{link.why[:1].upper()}{link.why[1:].rstrip('.')}."
        )
