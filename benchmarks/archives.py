"""Times `dejacrash scan` of hostile archives, beside an honest one of the largest size that GitHub takes.

Each hostile zip or tar also holds one real report, which must still be found. Run as `python -m benchmarks.archives`.
"""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from itertools import repeat
from pathlib import Path

import click
import zstandard

from benchmarks.biglog import big_log
from benchmarks.scan import HEADER, SCAN, Cost

SECONDS, MEGABYTES = 10, 300
REPORT = b"app: ring.c:9: push: Assertion `size < capacity' failed.\n"
LINE = b"all is quiet in this line of the log\n"
BASELINE = "an honest 250 MB log, gzipped"


def _bomb(pack: Callable[[bytes], bytes], unit: bytes = LINE, megabytes: int = 5_000) -> bytes:
    """Every one of these formats may be concatenated."""
    return pack(unit * (10**7 // len(unit))) * (megabytes // 10)


def _zip(members: Iterable[tuple[str, bytes]], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in (("report.log", REPORT), *members):
            archive.writestr(name, data)
    return buffer.getvalue()


def _tar(members: Iterable[tuple[str, bytes]], **headers: str) -> bytes:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for index, (name, data) in enumerate((("report.log", REPORT), *members)):
            info = tarfile.TarInfo(name)
            info.size, info.pax_headers = len(data), headers if index else {}
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def _many(data: bytes, count: int) -> Iterable[tuple[str, bytes]]:
    return ((f"{number}.log", data) for number in range(count))


def _nested(depth: int) -> bytes:
    return _zip(_many(_nested(depth - 1) if depth else LINE * 1000, 16))


def _junit(body: bytes) -> bytes:
    return _zip([("junit.xml", b"<testsuite>" + body + b"</testsuite>")])


def _failed(output: bytes) -> bytes:
    return b'<testcase name="t"><failure/><system-out>%s</system-out></testcase>' % output


def _frames(number: int) -> bytes:
    return HEADER + b"".join(b"#%d 0x55d1c2 in f%d_%d a.c:1\n" % (n, number, n) for n in range(900))


ARCHIVES: dict[str, Callable[[], bytes]] = {
    BASELINE: lambda: gzip.compress(b"".join(big_log(250)), 6),
    "gzip bomb": lambda: _zip([("a.gz", _bomb(gzip.compress))]),
    "bzip2 bomb": lambda: _zip([("a.bz2", _bomb(bz2.compress))]),
    "xz bomb": lambda: _zip([("a.xz", _bomb(lzma.compress))]),
    "zstd bomb": lambda: _zip([("a.zst", _bomb(zstandard.compress, b"a"))]),
    "zip with bzip2 inside": lambda: _zip([("a", b"a" * 12 * 10**8)], zipfile.ZIP_BZIP2),
    "a hundred bombs": lambda: _zip(_many(_bomb(zstandard.compress), 100)),
    "bombs of headers": lambda: _zip(_many(_bomb(zstandard.compress, HEADER, 100), 100)),
    "bombs of frames": lambda: _zip(_many(gzip.compress(b"".join(map(_frames, range(200)))), 100)),
    "empty gzip members": lambda: _zip([("a.gz", b"".join(repeat(gzip.compress(b""), 10**7)))]),
    "zips in zips": lambda: _nested(7),
    "200,000 members": lambda: _tar([("many.zip", _zip(_many(b"", 200_000)))]),
    "small logs": lambda: _tar(_many(gzip.compress(LINE * 7_000), 12_000)),
    "tar headers of digits": lambda: _tar(_many(b"", 100), comment="1" * 30_000),
    "a huge tar header": lambda: _tar(_many(b"", 1), comment="a" * 4 * 10**8),
    "XML entities": lambda: _zip([("a.xml", b'<!DOCTYPE t [<!ENTITY a "aa">]><testsuite>&a;</testsuite>')]),
    "deep XML": lambda: _junit(b"<a>" * 10**7),
    "XML attributes": lambda: _junit(b"<a %s/>" % b" ".join(b'a%d=""' % n for n in range(2 * 10**6))),
    "XML of tiny elements": lambda: _junit(b"<a/>" * 7 * 10**6 + b"<"),
    "XML of headers": lambda: _junit(_failed(HEADER * 40_000) * 10 + b"<"),
    "JSON of tiny objects": lambda: _zip([("a.ips", b'{"exception":{"type":"EXC_CRASH"},"a":[' + b"[[]]," * 790_000)]),
}


def measure(path: Path) -> tuple[Cost, dict[str, list[object]]]:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen([*SCAN, str(path)], stdout=output, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)
        output.seek(0)
        return cost, json.loads(output.read() or '{"findings": [], "omitted": []}')


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ARCHIVES)))
@click.option("--write", type=click.Path(path_type=Path), hidden=True)
def main(names: tuple[str, ...], write: Path | None) -> None:
    if write:
        write.write_bytes(ARCHIVES[names[0]]())
        return
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names or ARCHIVES:
            # A process of its own builds it, since a child's peak memory starts from its parent's.
            path = Path(folder, "archive")
            subprocess.run([sys.executable, "-m", "benchmarks.archives", "--write", path, name], check=True)
            cost, record = measure(path)
            click.echo(f"{name:30}{path.stat().st_size / 10**6:5.1f} MB {cost}  {[*record['omitted'], ''][0]!s:.70}")
            is_read_right = record["findings"] and bool(record["omitted"]) != (name == BASELINE)
            if cost.processor_seconds > SECONDS or cost.megabytes > MEGABYTES or not is_read_right:
                missed.append(name)
    if missed:
        raise click.ClickException(f"missed {SECONDS} s, {MEGABYTES} MB or the report: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
