"""Rewrites a macOS .ips crash report, which is JSON, as the text that Console shows for it and the parser reads."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

_FRAMES = 2_000
_OBJECT = re.compile(r'^\{\s*+"', re.MULTILINE)
_OBJECTS = 4  # A line of metadata comes before the report, and a person may have put more.


def as_text(text: str) -> str | None:
    """What stands round the report stays. None if the report is damaged."""
    for start in (found.start() for found in islice(_OBJECT.finditer(text), _OBJECTS)):
        if " Crashed:" in text[:start]:  # Console saves both forms, the text first.
            return text[:start]
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            report, end = json.JSONDecoder().raw_decode(text, start)
            return "\n".join([text[:start].removesuffix("\n"), *_lines(report), text[end:]])
    return None


def _lines(report: dict[str, Any]) -> Iterator[str]:
    exception, number = report["exception"], report.get("faultingThread", 0)
    signal = f" ({exception['signal']})" if "signal" in exception else ""
    yield f"Exception Type:        {exception['type']}{signal}"
    if "subtype" in exception:
        yield f"Exception Subtype:     {exception['subtype']}"
    thrown = report.get("exceptionReason", {})
    reasons = [f"{thrown.get('name')}: {thrown['composed_message']}"] if "composed_message" in thrown else []
    reasons += [line for lines in report.get("asi", {}).values() for line in lines]
    if reasons:
        yield from ("", "Application Specific Information:", *reasons)
    yield from ("", f"Thread {number:d} Crashed:")
    # After an uncaught Objective-C exception, the thread itself shows only the way to abort().
    frames = report.get("lastExceptionBacktrace") or (report.get("threads") or [{}])[number].get("frames", [])
    for index, frame in enumerate(frames[:_FRAMES]):
        image = report["usedImages"][frame["imageIndex"]]
        yield f"{index:<3} {image.get('name', '???')[:200]:30}\t{_place(frame, image.get('base', 0))}"


def _place(frame: dict[str, Any], base: int) -> str:
    offset = frame.get("imageOffset", 0)
    if "symbol" not in frame:
        return f"{base + offset:#018x} {base:#x} + {offset}"
    source = f" ({frame['sourceFile']}:{frame['sourceLine']})" if {"sourceFile", "sourceLine"} <= frame.keys() else ""
    return f"{base + offset:#018x} {frame['symbol']} + {frame.get('symbolLocation', 0)}{source}"
