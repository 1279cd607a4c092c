"""Looks for many patterns at once, at the speed of memory."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import hyperscan


class Searcher:
    """Groups of patterns in Hyperscan's syntax, none of which spans lines. Threads may share it."""

    def __init__(self, groups: Sequence[Sequence[str]], *, literal: bool = False) -> None:
        rows = [(pattern.encode(), group) for group, patterns in enumerate(groups) for pattern in patterns]
        self._database = hyperscan.Database()
        self._database.compile([pattern for pattern, _ in rows], ids=[group for _, group in rows], literal=literal)
        self._local = threading.local()

    def first(self, data: bytes) -> int | None:
        """The offset at which the first match ends."""
        ends: list[int] = []

        def stop(_group: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            ends.append(end)
            return True

        self._scan(data, stop)
        return ends[0] if ends else None

    def lines(self, lines: Sequence[str]) -> dict[int, set[int]]:
        """The groups that match in each line, by the line's index, in order."""
        data = "\n".join(lines).encode(errors="replace")
        found: dict[int, set[int]] = {}
        index = offset = 0

        def note(group: int, _start: int, end: int, _flags: int, _context: object) -> None:
            nonlocal index, offset
            index += data.count(b"\n", offset, end - 1)
            offset = end - 1
            found.setdefault(index, set()).add(group)

        self._scan(data, note)
        return found

    def _scan(self, data: bytes, on_match: Callable[[int, int, int, int, object], bool | None]) -> None:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = hyperscan.Scratch(self._database)
        with suppress(hyperscan.ScanTerminated):
            self._database.scan(data, on_match, scratch=self._local.scratch)
