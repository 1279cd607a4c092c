"""Check runs, of Actions and of any other CI."""

from __future__ import annotations

from collections.abc import Iterator

from bot.actions import Change
from bot.pipeline.events import Event
from bot.pipeline.load.check_results import load_result
from bot.pipeline.load.reader import Reader
from bot.pipeline.router import Router

router = Router[Reader]()


@router.on("check_run", "completed")
def note_check(event: Event, reader: Reader) -> Iterator[Change]:
    if event.check and (result := load_result(reader, event.check)):
        yield result
