"""The failures in one text, which may be a log or a structured result. Its start tells which, and not its name."""

from __future__ import annotations

import re
from dataclasses import replace

from bot.parse import Reading, read_stream
from bot.sources.limits import Budget
from bot.sources.stream import Stream

JUNIT_SIZE = 32 * 10**6
IPS_SIZE = 4 * 10**6
_HEAD = 16_000

_JUNIT = re.compile(rb"(?:\s++|<[?!][^>]*+>|\]>)*+<testsuites?[\s>]")
_IPS = re.compile(rb'"exception" ?: ?\{[^{}]{0,1000}"type" ?: ?"EXC_')


def read_text(stream: Stream, budget: Budget) -> Reading:
    """What does not hold together as a structured result is still read as a log."""
    head = stream.peek(_HEAD)
    if _JUNIT.match(head):
        if len(data := stream.peek(JUNIT_SIZE + 1)) > JUNIT_SIZE:
            return _as_log(stream, f"XML over {JUNIT_SIZE // 10**6} MB is read as a log, without its tests' verdicts.")
        from bot.sources.junit import read_junit

        return read_junit(data, budget) or _as_log(
            stream, "The XML is damaged or declares entities, so it was read as a log, without its tests' verdicts."
        )
    if _IPS.search(head):
        from bot.sources import ips

        data = stream.peek(IPS_SIZE + 1)
        if len(data) <= IPS_SIZE and (text := ips.as_text(data.decode(errors="replace"))):
            return read_stream([text.encode(errors="replace")])
        return _as_log(stream, "The crash report's JSON is damaged or too large, so it was read as a log.")
    return read_stream(stream)


def _as_log(stream: Stream, reason: str) -> Reading:
    reading = read_stream(stream)
    return replace(reading, omitted=(reason, *reading.omitted))
