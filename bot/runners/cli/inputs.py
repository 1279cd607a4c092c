"""Reads the files named on a command line: any size, gzipped or not, in the encoding they were saved in."""

from __future__ import annotations

import codecs
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain

import chardet
import click

from bot.model.failure import Failure
from bot.parse import read_stream

CHUNK = 1 << 18  # Also the most bytes that GitHub takes for an issue.
UNPACKED_SIZE = 1 << 30
GZIP_READS = 300_000
GZIP_MAGIC = b"\x1f\x8b"
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
SAMPLE = 1 << 16  # The bytes from which the encoding is chosen.


class UnreadableError(click.ClickException):
    """Its message names the file and the cause. Uncaught, it ends the command with status 1."""


@dataclass(frozen=True, slots=True)
class Input:
    path: str  # As it was given.
    text: str | None  # None where it is longer than any issue can be, and so is a log.
    failures: tuple[Failure, ...]
    omitted: tuple[str, ...]


def read_file(path: str) -> Input:
    """Reads a path, or standard input for `-`."""
    omitted: list[str] = []
    try:
        with click.open_file(path, "rb") as file:
            chunks = _as_utf8(_unpacked(BufferedReader(file), omitted))  # type: ignore[arg-type]
            head, more = next(chunks, b""), next(chunks, b"")
            reading = read_stream(chain([head, more], chunks))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise UnreadableError(f"cannot read {click.format_filename(path)}: {cause}") from None
    text = None if more else head.decode("utf-8-sig", errors="replace")
    return Input(path, text, reading.failures, (*reading.omitted, *omitted))


def _unpacked(file: BufferedReader, omitted: list[str]) -> Iterator[bytes]:
    if not file.peek(2).startswith(GZIP_MAGIC):
        yield from iter(lambda: file.read(CHUNK), b"")
        return
    with gzip.open(file) as unpacked:
        yield unpacked.read(CHUNK)
        # One read never passes the end of a member, so counting them also stops a file of endless tiny members.
        for _ in range(GZIP_READS):
            if not (chunk := unpacked.read1(CHUNK)):
                return
            yield chunk
            if unpacked.tell() > UNPACKED_SIZE:
                break
        omitted.append(f"What follows the first {unpacked.tell() // 10**6:,} MB of unpacked text was left out.")


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = next(chunks, b"")
    encoding = chardet.detect(head, max_bytes=SAMPLE, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    chunks = chain([head], chunks)
    if encoding in (None, "ascii", "utf-8"):  # The reader takes these bytes as they are.
        return chunks
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, errors="replace"))
