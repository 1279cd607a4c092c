"""The task that reads the log of one check, and stores the failures in it."""

from __future__ import annotations

from bot.actions import ReadLog, RecordLog
from bot.github.errors import NotFoundError, RateLimitError, RefusedError, UnavailableError
from bot.model.check import Log
from bot.pipeline.apply import Commit
from bot.pipeline.load.logs import load_log
from bot.pipeline.load.reader import Reader
from bot.store import checks


def read_log(reader: Reader, commit: Commit, task: ReadLog, *, tries_left: int) -> None:
    """A reply waits for `tries_left` more tries, but not for a long outage. If a later one succeeds, it is updated."""
    found = checks.with_ids(reader.store, task.repository, [task.check])
    if not found or found[0].log in (Log.READ, Log.CUT):
        return
    try:
        state, failures, base = load_log(reader, found[0])
    except RateLimitError:
        raise
    except Exception as error:
        if isinstance(error, NotFoundError) and error.status == 404 and tries_left > 0:
            raise UnavailableError("the log is not there yet") from None
        if isinstance(error, RefusedError) or tries_left == 0:
            commit([RecordLog(reader.repository, found[0], Log.UNREADABLE, [], task.pulls)])
        raise
    commit([RecordLog(reader.repository, found[0], state, failures, task.pulls, base)])
