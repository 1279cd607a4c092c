"""Finds, as a log streams past, the commit that a pull request's run was merged into."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_FIRST_BYTES = 1 << 22  # The checkout comes before anything is built.
_LONGEST_LINE = 200


class CheckoutWatcher:
    def __init__(self, head: str) -> None:
        self._line = re.compile(
            rf"HEAD is now at [0-9a-f]{{4,40}} Merge {re.escape(head)} into ([0-9a-f]{{40}})".encode()
        )
        self.base: str | None = None

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        tail, seen = b"", 0
        for chunk in chunks:
            if self.base is None and seen < _FIRST_BYTES:
                hit = self._line.search(window := tail + chunk)
                self.base, tail, seen = hit[1].decode() if hit else None, window[-_LONGEST_LINE:], seen + len(chunk)
            yield chunk
