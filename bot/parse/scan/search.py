"""Looks for many texts at once, at the speed of memory."""

from __future__ import annotations

import threading
from collections.abc import Callable, Container, Sequence
from contextlib import suppress

import hyperscan


class Searcher:
    """Groups of literal texts. Threads may share it.

    Regular expressions would take a hundred times as long to compile and twice as long to scan.
    """

    def __init__(self, groups: Sequence[Sequence[str]], any_case: Container[int] = ()) -> None:
        rows = [(text.encode(), group) for group, texts in enumerate(groups) for text in texts]
        self._database = hyperscan.Database()
        self._database.compile(
            [text for text, _ in rows],
            ids=[group for _, group in rows],
            flags=[hyperscan.HS_FLAG_CASELESS if group in any_case else 0 for _, group in rows],
            literal=True,
        )
        self._local = threading.local()

    def find(self, data: bytes, accept: Callable[[int, int], bool]) -> bool:
        """Whether `accept`, given a match's group and the offset of its end, takes one of the matches."""
        accepted = False

        def offer(group: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            nonlocal accepted
            accepted = accept(group, end)
            return accepted

        if not hasattr(self._local, "scratch"):
            self._local.scratch = hyperscan.Scratch(self._database)
        with suppress(hyperscan.ScanTerminated):
            self._database.scan(data, offer, scratch=self._local.scratch)
        return accepted

    def lines(self, lines: Sequence[str]) -> dict[int, set[int]]:
        """The groups that match in each line, by the line's index, in order."""
        data = "\n".join([*lines, ""]).encode(errors="replace")
        found: dict[int, set[int]] = {}
        index = offset = 0

        def note(group: int, end: int) -> bool:
            nonlocal index, offset
            index += data.count(b"\n", offset, end - 1)
            offset = end - 1
            found.setdefault(index, set()).add(group)
            return False

        self.find(data, note)
        return found
