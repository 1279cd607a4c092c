"""Reads the files named on a command line: any size, gzipped or not, in the encoding they were saved in."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain

import click

from bot.model.failure import Failure
from bot.parse import read_stream
from bot.sources.decoding import as_utf8, is_binary

CHUNK = 1 << 18  # Also the most bytes that GitHub takes for an issue.
UNPACKED_SIZE = 1 << 30
GZIP_READS = 300_000
GZIP_MAGIC = b"\x1f\x8b"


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
            chunks = as_utf8(_unpacked(BufferedReader(file), omitted))  # type: ignore[arg-type]
            head, more = next(chunks, b""), next(chunks, b"")
            if is_binary(head):
                cause = "it is binary, or UTF-16 without a byte order mark"
                raise UnreadableError(f"cannot read {click.format_filename(path)}: {cause}")
            reading = read_stream(chain([head, more], chunks))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise UnreadableError(f"cannot read {click.format_filename(path)}: {cause}") from None
    text = None if more else head.decode(errors="replace")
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
