"""A failure together with where it was seen."""

from __future__ import annotations

from dataclasses import dataclass, field

from bot.model.description import Description
from bot.model.failure import Failure


@dataclass(frozen=True, slots=True)
class Sighting:
    repository_id: int
    source: str  # "body:12", "comment:345", "check:678" or "lesson:9". Unique to one text of the repository.
    failure: Failure
    seen_at: float  # Seconds since the epoch. Of two reports of one bug, the earlier is the first report.
    thread: int | None = None
    example_of: str | None = None  # The known issue that it stands for, such as "#12". Only examples are indexed.
    url: str = ""
    id: int = 0  # Given by the store.
    description: Description = field(default_factory=Description)
