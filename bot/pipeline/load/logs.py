"""Reads the log of one check, of any size."""

from __future__ import annotations

import logging
from collections.abc import Iterable

from bot.ci.log_rules import RuleWatcher
from bot.github.download import download
from bot.model.check import CheckResult, Log
from bot.model.failure import Failure
from bot.model.secrets import redact_failure
from bot.parse import read_stream
from bot.pipeline.load.reader import Reader
from bot.sources.decoding import as_utf8

log = logging.getLogger(__name__)


def load_log(reader: Reader, result: CheckResult) -> tuple[Log, list[Failure]]:
    watcher = RuleWatcher(() if result.passed else reader.config.known)
    reading = read_stream(watcher.watch(as_utf8(iter(_chunks(reader, result)))))
    log.info("read a log", extra={"check": result.id, "failures": len(reading.failures), "omitted": reading.omitted})
    failures = [redact_failure(failure) for failure in (*reading.failures, *watcher.failures)]
    return Log.CUT if reading.omitted else Log.READ, failures


def _chunks(reader: Reader, result: CheckResult) -> Iterable[bytes]:
    tracker = reader.tracker
    if result.app == "github-actions":
        return download(tracker.log_address(result.id))
    notes = [text for note in tracker.annotations(result.id) for text in (note.message, note.raw_details)]
    return ["\n\n".join([*tracker.check_output(result.id), *notes]).encode(errors="replace")]
