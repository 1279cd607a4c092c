"""Files as known issues, on the service's own index in a database that lives in memory."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from bot.model.classes import FrameRules
from bot.model.failure import Failure
from bot.model.sighting import Sighting
from bot.registry import examples
from bot.store.database import Database

if TYPE_CHECKING:
    from bot.config import Config

_REPOSITORY = 0
_BY_RULE = "A rule in the config names this failure."


@dataclass(frozen=True, slots=True)
class FileMatch:
    ref: str
    confidence: str
    score: float
    why: str


class KnownFiles:
    def __init__(self, config: Config | None) -> None:
        self._config = config
        self._rules = config.frame_rules if config else FrameRules()
        self._database = Database.in_memory()
        self._arrivals = count()
        # A path need not be valid text, and the same one may be given twice, so the database holds numbers instead.
        self._refs: dict[str | None, str] = {}

    def add(self, ref: str, failures: Iterable[Failure]) -> None:
        """A file added earlier is an earlier report."""
        arrival = next(self._arrivals)
        source = f"file:{arrival}"
        self._refs[source] = ref
        sightings = [Sighting(_REPOSITORY, source, failure, arrival, example_of=source) for failure in failures]
        if sightings:
            with self._database.write() as connection:
                examples.record(connection, _REPOSITORY, source, sightings, self._rules)

    def matches(self, failure: Failure) -> list[FileMatch]:
        """Best first: a maintainer's rule comes before anything that we worked out."""
        rules = self._config.known if self._config else ()
        found = [
            FileMatch(str(rule.issue), "known", 1.0, rule.note or _BY_RULE) for rule in rules if rule.applies(failure)
        ]
        with self._database.read() as connection:
            candidates = examples.lookup(connection, _REPOSITORY, failure, self._rules)
        for candidate in candidates:
            comparison, ref = candidate.comparison, self._refs[candidate.sighting.example_of]
            if comparison.confidence and all(match.ref != ref for match in found):
                found.append(FileMatch(ref, comparison.confidence, comparison.score, comparison.why))
        return found
