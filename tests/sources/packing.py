"""Puts bytes into each kind of container."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import zstandard

from bot.sources.reading import read_chunks

COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstandard.compress}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=form) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def read(data, size=1 << 20):
    data = data.encode() if isinstance(data, str) else data
    return read_chunks(data[at : at + size] for at in range(0, len(data), size))


def failures(contents):
    return [failure for file in contents.files for failure in file.failures]
