"""Cuts a stream of any size down to the few stretches in which a report may start."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import stringzilla


BLOCK = 1 << 18  # Fits the processor's cache, so counting a block's lines after searching it is nearly free.
BLOCKS_AFTER = 2
BLOCKS_PER_WINDOW = 8


@dataclass(frozen=True, slots=True)
class Block:
    data: bytes
    line: int  # The number of its first line.
    is_wanted: bool


@dataclass(frozen=True, slots=True)
class Window:
    """Reports that start in `own` belong to this window. Its neighbours are there for them to reach into."""

    before: bytes
    own: bytes
    after: bytes
    line: int  # The number of the first line of `before`.
    is_last: bool  # The text ends where `after` does.


def find_windows(chunks: Iterable[bytes], has_header: Callable[[bytes], bool]) -> Iterator[Window]:
    blocks = _blocks(chunks, has_header)
    ahead: deque[Block] = deque()
    previous = Block(b"", 1, is_wanted=False)

    def advance() -> Block:
        while len(ahead) <= BLOCKS_AFTER + 1 and (block := next(blocks, None)):
            ahead.append(block)
        return ahead.popleft() if ahead else Block(b"", 0, is_wanted=False)

    while (block := advance()).data:
        own = [block]
        if block.is_wanted:
            while ahead and ahead[0].is_wanted and len(own) < BLOCKS_PER_WINDOW:
                own.append(advance())
            after = list(ahead)[:BLOCKS_AFTER]
            yield Window(previous.data, _joined(own), _joined(after), previous.line, len(ahead) <= BLOCKS_AFTER)
        previous = own[-1]


def _joined(blocks: list[Block]) -> bytes:
    return b"".join(block.data for block in blocks)


def _blocks(chunks: Iterable[bytes], has_header: Callable[[bytes], bool]) -> Iterator[Block]:
    line = 1
    for count, data in enumerate(_whole_lines(chunks)):
        # The first block is all of an issue, where escapes and wraps may hide an anchor until they are undone.
        yield Block(data, line, count == 0 or has_header(data))
        line += stringzilla.count(data, b"\n")


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks that end at a line's end, and at the same offsets however the stream was chunked."""
    pending: list[bytes] = []
    size = 0
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        if size < BLOCK:
            continue
        data, start = b"".join(pending), 0
        while len(data) - start >= BLOCK:
            end = _block_end(data, start)
            yield data[start:end]
            start = end
        pending, size = [data[start:]], len(data) - start
    if size:
        yield b"".join(pending)


def _block_end(data: bytes, start: int) -> int:
    """A line longer than half a block is broken, at an escaped newline if it has one."""
    for ending in (b"\n", b"\r", b"\\n"):
        if (found := data.rfind(ending, start + BLOCK // 2, start + BLOCK - 1)) >= 0:
            return found + len(ending)
    return start + BLOCK
