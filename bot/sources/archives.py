"""Lists the files of a zip or a tar. Links, devices and folders are passed over, and nothing is extracted."""

from __future__ import annotations

import copy
import os
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any, cast

from bot.sources import limits
from bot.sources.compression import UNPACKERS
from bot.sources.limits import CHUNK, Budget, LimitError
from bot.sources.stream import Stream

Entry = tuple[str, Iterator[bytes]]  # A name, and bytes that can be read until the next entry is asked for.

_ENCRYPTED = 0x1
_METHODS = {zipfile.ZIP_BZIP2: "bzip2", zipfile.ZIP_LZMA: "xz", 93: "zstd", 95: "xz"}


class UnsupportedError(Exception):
    """Its message says why, as a clause."""


@dataclass(slots=True)
class _Rationed:
    """zipfile and tarfile read a header of whatever size it claims to have. This file refuses them."""

    file: Any
    budget: Budget
    allowance: float

    def read(self, size: int = -1) -> bytes:
        self.budget.check_time()
        data: bytes = self.file.read(min(size if size >= 0 else self.allowance + 1, self.allowance + 1))
        self.allowance -= len(data)
        if self.allowance < 0:
            raise LimitError("its list of members is too large")
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


def tar_entries(stream: Stream, budget: Budget) -> Iterator[Entry]:
    headers = _Rationed(stream, budget, limits.TAR_HEADER)
    archive: Any = tarfile.TarFile(fileobj=cast(IO[bytes], headers), errors="replace")
    while info := archive.next():
        if info.isfile():
            yield info.name, _tar_member(stream, info)
        headers.allowance = limits.TAR_HEADER
        archive.members.clear()
        archive.pax_headers.clear()
    # tarfile takes a damaged header for the end, after which there should be only padding.
    if stream.peek(tarfile.BLOCKSIZE).strip(b"\0") or stream.tell() != archive.offset + tarfile.BLOCKSIZE:
        raise EOFError


def _tar_member(stream: Stream, info: tarfile.TarInfo) -> Iterator[bytes]:
    size = info.size if info.sparse is None else sum(length for _, length in cast(Any, info.sparse))
    yield from stream.take(size)
    if stream.tell() < info.offset_data + size:
        raise EOFError


def zip_entries(stream: Stream, file: IO[bytes] | None, budget: Budget, halvings: int) -> Iterator[Entry]:
    """A zip's directory is at its end, so without a `file` to seek in, the stream is copied to a nameless one."""
    with ExitStack() as stack:
        if file is None:
            file = stack.enter_context(tempfile.TemporaryFile())
            file.writelines(stream)
        else:
            budget.packed = file.seek(0, os.SEEK_END)
        rationed = _Rationed(file, budget, limits.ZIP_DIRECTORY >> halvings)
        archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], rationed)))
        rationed.allowance = float("inf")
        # Smallest first, so that the others have been read before a bomb is.
        for info in sorted(archive.infolist(), key=lambda info: info.file_size):
            if not info.filename.endswith("/"):
                yield info.filename, _zip_member(archive, info)


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise UnsupportedError("it is encrypted")
    # zipfile bounds its output only for deflate, so the other methods are left to our own unpackers.
    if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        yield from _pieces(archive, info)
    elif info.compress_type in _METHODS:
        raw = Stream(_pieces(archive, _as_stored(info)))
        if info.compress_type == zipfile.ZIP_LZMA:  # As a .lzma file starts: the properties, then an unknown size.
            raw = Stream(chain([raw.read(9)[4:], b"\xff" * 8], raw))
        yield from Stream(UNPACKERS[_METHODS[info.compress_type]](raw, limits.WINDOW)).take(info.file_size)
    else:
        raise UnsupportedError(f"its compression method, number {info.compress_type}, is not supported")


def _as_stored(info: zipfile.ZipInfo) -> zipfile.ZipInfo:
    raw = copy.copy(info)
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, info.compress_size
    del raw.CRC  # It is of the unpacked bytes.
    return raw


def _pieces(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(info) as member:
        yield from iter(lambda: member.read(CHUNK), b"")
