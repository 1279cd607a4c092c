"""Turns bytes into text: by their byte order mark, or else as UTF-8 in which a bad byte is replaced."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 1 << 15
# A run of NULs counts once: a log has one where the disk was full, or where it was truncated while in use.
_CONTROL = re.compile(rb"\0+|[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_STRAY_CONTROLS = 4
_BYTES_PER_CONTROL = 20  # Packed data has one in 10, and a program more.


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """UTF-8 passes through as it is, since the parser decodes only the few blocks that hold a report."""
    chunks, head = iter(chunks), b""
    while len(head) < len(codecs.BOM_UTF32) and (chunk := next(chunks, None)) is not None:
        head += chunk
    if encoding := next((name for mark, name in _MARKS.items() if head.startswith(mark)), None):
        return (text.encode() for text in codecs.iterdecode(chain([head], chunks), encoding, errors="replace"))
    return chain([head.removeprefix(codecs.BOM_UTF8)], chunks)


def is_binary(head: bytes) -> bool:
    """Whether a file that starts like this, after `as_utf8`, is no text. A stray byte in a log does not make it so."""
    sample = head[:_SAMPLE]
    visible = len(sample) - sample.count(0)
    if not visible:
        return bool(sample)
    return len(_CONTROL.findall(sample)) > _STRAY_CONTROLS + visible // _BYTES_PER_CONTROL
