"""Keeps a bug in one part of the work from stopping the rest. The fault is logged and counted."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

STRICT = False  # Tests set it, so that a fault is an error again.
_TRACEBACKS = 20  # Logged for one part. A log may meet the same bug on each of a million lines.

_counts: Counter[str] = Counter()
_lock = threading.Lock()


@contextmanager
def contained(part: str) -> Iterator[None]:
    """Skips the rest of its block on an exception. `part` becomes a metric's label, so it holds no user's text."""
    try:
        yield
    except Exception:
        if STRICT:
            raise
        with _lock:
            _counts[part] += 1
            count = _counts[part]
        if count <= _TRACEBACKS or count.bit_count() == 1:
            log.exception("A fault in %s cost that part of the result (number %d there).", part, count)


def counts() -> dict[str, int]:
    """The faults of this process so far, by part."""
    with _lock:
        return dict(_counts)
