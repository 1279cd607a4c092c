"""Tells a container by its first bytes. A name proves nothing: GitHub serves even a bare artifact as `zip`."""

from __future__ import annotations

import re

HEAD = 512
_SIGNATURES = {
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "tar": rb"(?s:.{257})ustar(?:\0|  \0)",
    # These are not opened. Knowing them gives a better message than "binary".
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "LZ4": rb"\x04\x22\x4d\x18",
    "PDF": rb"%PDF-\d",
}
_ANY = re.compile(b"|".join(b"(%s)" % signature for signature in _SIGNATURES.values()))


def container_kind(head: bytes) -> str | None:
    found = _ANY.match(head)
    return list(_SIGNATURES)[found.lastindex - 1] if found and found.lastindex else None
