"""Unpacks a compressed stream in pieces of a bounded size, however few bytes they came from."""

from __future__ import annotations

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from typing import IO, cast

import zstandard

from bot.sources.limits import CHUNK, LimitError
from bot.sources.stream import Stream

_ZSTD_INPUT = 256  # zstandard cannot bound its output, and 4 bytes may give 128 kB.
_NEEDS_MEMORY = "unpacking it needs too much memory"


def _gzip(stream: Stream, _window: int) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=cast(IO[bytes], stream), mode="rb") as file:
        # Unlike `read`, `read1` hands over what came before a fault.
        yield from iter(lambda: file.read1(CHUNK), b"")


def _bzip2(stream: Stream, _window: int) -> Iterator[bytes]:
    with bz2.BZ2File(cast(IO[bytes], stream)) as file:
        yield from iter(lambda: file.read1(CHUNK), b"")


def _xz(stream: Stream, window: int) -> Iterator[bytes]:
    """`lzma.open` would let the file say how much memory to use."""
    data = b""
    while data := data.lstrip(b"\0") or next((chunk for chunk in stream if chunk.strip(b"\0")), b"").lstrip(b"\0"):
        unpacker = lzma.LZMADecompressor(memlimit=window)
        while not unpacker.eof:
            if unpacker.needs_input and not (data := data or stream.read(CHUNK)):
                raise EOFError
            try:
                yield unpacker.decompress(data, CHUNK)
            except lzma.LZMAError as error:
                raise LimitError(_NEEDS_MEMORY) if "Memory" in str(error) else error from None
            data = b""
        data = unpacker.unused_data


def _zstd(stream: Stream, window: int) -> Iterator[bytes]:
    """zstandard's own reader takes a file that is cut short for a whole one."""
    context, data = zstandard.ZstdDecompressor(max_window_size=window), b""
    while data := data or stream.read(_ZSTD_INPUT):
        unpacker = context.decompressobj()
        while not unpacker.eof:
            if not (data := data or stream.read(_ZSTD_INPUT)):
                raise EOFError
            try:
                yield unpacker.decompress(data)
            except zstandard.ZstdError as error:
                raise LimitError(_NEEDS_MEMORY) if "memory" in str(error) else error from None
            data = b""
        data = unpacker.unused_data


# Each takes the most memory that it may use for its window.
UNPACKERS: dict[str, Callable[[Stream, int], Iterator[bytes]]] = {
    "gzip": _gzip,
    "bzip2": _bzip2,
    "xz": _xz,
    "zstd": _zstd,
}
