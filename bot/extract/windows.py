"""Cuts a stream of any size down to the few stretches in which a report may start."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import stringzilla  # type: ignore[import-not-found]

from bot.extract.limits import Allowance

BLOCK = 1 << 18  # Fits the processor's cache, so counting a block's lines after searching it is nearly free.
DENSE = BLOCK // 16  # Counting costs by the line, which shows only when there are this many in a block.
BLOCKS_AFTER = 2
BLOCKS_PER_WINDOW = 4

HeaderTest = Callable[[bytes, Allowance], bool]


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


def find_windows(chunks: Iterable[bytes], has_header: HeaderTest, allowance: Allowance) -> Iterator[Window]:
    blocks = _blocks(chunks, has_header, allowance)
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


def _blocks(chunks: Iterable[bytes], has_header: HeaderTest, allowance: Allowance) -> Iterator[Block]:
    line = 1
    for count, data in enumerate(_whole_lines(chunks)):
        # The first block is all of an issue, where escapes and wraps may hide an anchor until they are undone.
        yield Block(data, line, count == 0 or has_header(data, allowance))
        lines = stringzilla.count(data, b"\n")
        if lines > DENSE:
            allowance.spend(lines // 4)
        line += lines


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks that end at a line's end, and at the same offsets however the stream was chunked."""
    rest = b""
    for piece in _even_pieces(chunks):
        end = _last_line_end(piece) if len(piece) == BLOCK else len(piece)
        yield rest + memoryview(piece)[:end]
        rest = piece[end:]
    if rest:
        yield rest


def _even_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        start = -len(pending) % BLOCK
        pending += chunk[:start]
        if len(pending) == BLOCK:
            yield bytes(pending)
            pending.clear()
        while len(chunk) - start >= BLOCK:
            yield chunk[start : start + BLOCK]  # No copy, where the chunks have this size.
            start += BLOCK
        pending += chunk[start:]
    if pending:
        yield bytes(pending)


def _last_line_end(piece: bytes) -> int:
    """A line longer than a block is broken, at an escaped newline if it has one."""
    for ending in (b"\n", b"\r", b"\\n"):
        if (found := piece.rfind(ending)) >= 0:
            return found + len(ending)
    return len(piece)
