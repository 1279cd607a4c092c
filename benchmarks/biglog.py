"""Writes an Actions job log of any size with ten sanitizer reports in it: python -m benchmarks.biglog MEGABYTES."""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

RECORDED = Path(__file__).resolve().parent.parent / "tests" / "cases" / "recorded"
REPORTS = 10
WORDS = "Affine Assertion Bytecode Dialect Error Fold Inline Loop Panic Parser Region Stack Tensor Vector"
# Each with its weight. The rare ones nearly look like the start of a report.
LINES = {
    "[{n}/9000] Building CXX object lib/{a}/CMakeFiles/obj.{a}.dir/{b}{a}.cpp.o": 400,
    "/usr/bin/clang++ -DLLVM_ENABLE_ASSERTIONS -I/src/include -fsanitize=address,undefined -fno-exceptions "
    "-Werror=return-type -O2 -g -std=c++17 -MD -MT lib/{a}/{b}.cpp.o -o lib/{a}/{b}.cpp.o "
    "-c /src/lib/{a}/{b}.cpp": 200,
    "PASS: Compiler :: {a}/{b}-{n}.mlir ({n} of 9000)": 250,
    "[ RUN      ] {a}Test.{b}{n}\n[       OK ] {a}Test.{b}{n} (0 ms)": 140,
    "/src/lib/{a}/{b}.cpp:{n}:3: warning: unused variable [-Wunused-variable]\n"
    '  {n} |   assert(ok && "{b} failed");': 9,
    "-- Performing Test HAVE_{a}_AddressSanitizer - Success": 1,
}


def big_log(megabytes: float) -> Iterator[bytes]:
    pick = random.Random(1)

    def stamped(text: str) -> bytes:
        stamp = "2026-03-02T10:{:02}:00.{:07}Z {}\n".format
        return "".join(stamp(pick.randrange(60), pick.randrange(10**7), line) for line in text.splitlines()).encode()

    cases = map(json.loads, (RECORDED / "cases.jsonl").read_text("utf-8").splitlines())
    files = {kind: case["file"] for case in cases if (kind := case["expect"][0].get("kind"))}
    forms, words = pick.choices(list(LINES), list(LINES.values()), k=20_000), WORDS.split()
    noise = stamped(
        "\n".join(f.format(n=pick.randrange(9000), a=pick.choice(words), b=pick.choice(words)) for f in forms)
    )
    whole, part = divmod(int(megabytes * 1e6 / REPORTS), len(noise))
    for file in list(files.values())[:REPORTS]:
        yield from [noise] * whole
        yield noise[: noise.rfind(b"\n", 0, part) + 1] + stamped((RECORDED / file).read_text("utf-8"))


if __name__ == "__main__":
    sys.stdout.buffer.writelines(big_log(float(sys.argv[1])))
