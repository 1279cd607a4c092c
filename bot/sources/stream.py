"""Chunks of bytes as a file that only goes forward, and whose start can be looked at."""

from __future__ import annotations

from collections.abc import Iterable, Iterator


class Stream:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._chunk = b""
        self._at = 0  # In the chunk.
        self._position = 0

    def __iter__(self) -> Iterator[bytes]:
        while self._has_more():
            yield self._cut(len(self._chunk))

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or all that are left."""
        parts, length = [self._chunk[self._at :]], len(self._chunk) - self._at
        while length < size and (chunk := next(self._chunks, b"")):
            parts.append(chunk)
            length += len(chunk)
        self._chunk, self._at = parts[0] if len(parts) == 1 else b"".join(filter(None, parts)), 0
        return self._chunk[:size]

    def take(self, size: int) -> Iterator[bytes]:
        while size > 0 and self._has_more():
            piece = self._cut(size)
            size -= len(piece)
            yield piece

    def read(self, size: int) -> bytes:
        return b"".join(self.take(size))

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise ValueError("a stream cannot go back")
        for _ in self.take(position - self._position):
            pass

    def _has_more(self) -> bool:
        if self._at == len(self._chunk):
            self._chunk, self._at = next(self._chunks, b""), 0
        return bool(self._chunk)

    def _cut(self, most: int) -> bytes:
        piece = self._chunk[self._at : self._at + most]
        self._at += len(piece)
        self._position += len(piece)
        return piece
