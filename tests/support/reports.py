"""Made-up crashes that differ in chosen ways."""

import io
import zipfile
import zlib

CAST = 'isa<To>(Val) && "cast<Ty>() argument of incompatible type!"'
INPUT = """```mlir
func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}
```"""


def fenced(text: str) -> str:
    return f"```\n{text}\n```"


def assertion(
    function: str = "shrinkTensor",
    owner: str = "FoldPaddingPass",
    shift: int = 0,
    home: str = "/home/dev/compiler",
    condition: str = CAST,
) -> str:
    """A generic assertion: only its callers tell one bug from another."""
    frames = [
        ("llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)", "llvm/lib/Support/Unix/Signals.inc", 723),
        ("SignalHandler(int)", "llvm/lib/Support/Unix/Signals.inc", 413),
        ("raise", "signal/raise.c", 27),
        ("abort", "stdlib/abort.c", 81),
        (
            "decltype(auto) llvm::cast<mlir::RankedTensorType, mlir::Type>(mlir::Type const&)",
            "llvm/include/llvm/Support/Casting.h",
            566,
        ),
        (f"acme::{function}(mlir::Operation*, mlir::OpBuilder&)", f"lib/Transforms/{owner}.cpp", 88),
        (f"acme::{owner}::visit(mlir::Operation*)", f"lib/Transforms/{owner}.cpp", 140),
        (f"acme::{owner}::runOnOperation()", f"lib/Transforms/{owner}.cpp", 171),
        ("mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*, mlir::Operation*)", "mlir/lib/Pass/Pass.cpp", 532),
        ("mlir::PassManager::run(mlir::Operation*)", "mlir/lib/Pass/Pass.cpp", 885),
        ("main", "tools/acme-opt.cpp", 31),
    ]
    return "\n".join(
        [
            f"acme-opt: {home}/llvm/include/llvm/Support/Casting.h:{566 + shift}: decltype(auto) llvm::cast(const From&) "
            f"[with To = mlir::RankedTensorType; From = mlir::Type]: Assertion `{condition}' failed.",
            "Stack dump:",
            *(
                f"{f'#{n}':>3} 0x{0x55D0C0DE0000 + 977 * n + 4096 * shift:016x} {name} {home}/{path}:{line + shift}:9"
                for n, (name, path, line) in enumerate(frames)
            ),
        ]
    )


def overflow(function: str = "decodeHeader", shift: int = 0) -> str:
    line = shift + (52 if function == "decodeHeader" else 400 + zlib.crc32(function.encode()) % 9000)
    return f"""=================================================================
=={4100 + shift}==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6020000000{shift:02x} at pc 0x55e1 bp 0x7ff1 sp 0x7ff2
READ of size 4 at 0x6020000000{shift:02x} thread T0
    #0 0x55e1a{shift:03x} in acme::{function}(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:{line}:10
    #1 0x55e1b{shift:03x} in acme::{function}Section(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:{line + 158}:3
    #2 0x55e1c{shift:03x} in main /src/compiler/tools/acme-opt.cpp:31:5

SUMMARY: AddressSanitizer: heap-buffer-overflow /src/compiler/lib/Bytecode/Reader.cpp:{line}:10 in acme::{function}(acme::Buffer const&)
=={4100 + shift}==ABORTING"""


def complete(trace: str, version: str = "acme-opt 3.1.0") -> str:
    """An issue body with everything a maintainer needs."""
    return (
        f"This input crashes.\n\n{INPUT}\n\n```\n$ acme-opt --optimize input.mlir\n```\n\n{fenced(trace)}\n\n"
        f"Version: {version}"
    )


def bare(trace: str) -> str:
    return f"It crashes on my model.\n\n{fenced(trace)}"


def race(writer: str = "cache_fill_name", cut: bool = False) -> str:
    """With `cut`, only its first frame, as when a reviewer quotes a few lines."""
    report = f"""WARNING: ThreadSanitizer: data race (pid=2211)
  Write of size 8 at 0x7f10aa5418c0 by thread T4:
    #0 {writer} /src/runtime/objects/names.c:545:37 (librt.so+0x323820)
    #1 name_as_text /src/runtime/objects/names.c:406:13 (librt.so+0x323820)
    #2 Name_AsText /src/runtime/objects/names.c:481:12 (librt.so+0x323820)

  Previous read of size 8 at 0x7f10aa5418c0 by thread T2:
    #0 name_as_text /src/runtime/objects/names.c:405:9 (librt.so+0x3236cc)
    #1 Name_AsText /src/runtime/objects/names.c:481:12 (librt.so+0x3236cc)

SUMMARY: ThreadSanitizer: data race /src/runtime/objects/names.c:545:37 in {writer}"""
    return "\n".join(report.splitlines()[:3]) if cut else report


def failed_test(name: str) -> str:
    return (
        f"[ RUN      ] Reader.{name}\n/src/test/reader.cpp:12: Failure\nExpected equality of these values:\n"
        f"  size\n    Which is: 3\n  4\n[  FAILED  ] Reader.{name} (0 ms)"
    )


UNROLL = "lib/Transforms/Unroll.cpp"
ROOT = "/home/runner/work/compiler/compiler"
LIT_LOG = f"""FAIL: ACME :: Transforms/unroll.mlir (4 of 812)
******************** TEST 'ACME :: Transforms/unroll.mlir' FAILED ********************
Exit Code: 2
Command Output (stdout):
--
# RUN: at line 1
{ROOT}/build/bin/acme-opt {ROOT}/test/Transforms/unroll.mlir -unroll
# executed command: {ROOT}/build/bin/acme-opt {ROOT}/test/Transforms/unroll.mlir -unroll
# .---command stderr------------
# | ==7112==ERROR: AddressSanitizer: heap-use-after-free on address 0x507000000124 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2
# | READ of size 4 at 0x507000000124 thread T0
# | #0 0x55e1a0 in getNumUses {ROOT}/include/acme/Node.h:88:12
# | #1 0x55e1a0 in acme::isUnused(acme::Node*) {ROOT}/lib/Analysis/Liveness.cpp:36:14
# | #2 0x55e1b0 in acme::Worklist::drain() {ROOT}/lib/Rewrite/Worklist.cpp:140:9
# | #3 0x55e1c0 in acme::UnrollPass::runOnOperation() {ROOT}/lib/Passes/UnrollPass.cpp:47:18
# | #4 0x55e1d0 in __libc_start_main csu/libc-start.c:360:3
# |
# | 0x507000000124 is located 36 bytes inside of 80-byte region [0x507000000100,0x507000000150)
# | freed by thread T0 here:
# | #0 0x55e0f0 in free ({ROOT}/build/bin/acme-opt+0x50db1ba)
# | #1 0x55e2a0 in acme::inlineBody(acme::Region&) {ROOT}/{UNROLL}:102:5
# | #2 0x55e2b0 in acme::unrollFully(acme::Loop) {ROOT}/{UNROLL}:313:10
# | #3 0x55e1b8 in acme::Worklist::drain() {ROOT}/lib/Rewrite/Worklist.cpp:162:17
# |
# | SUMMARY: AddressSanitizer: heap-use-after-free {ROOT}/include/acme/Node.h:88:12 in getNumUses
# | ==7112==ABORTING
# `-----------------------------
# error: command failed with exit status: 1
--
********************"""


def zipped(files: dict[str, str]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def ctest(**ends: str) -> str:
    """CTest's account of tests that ended as `Passed`, `Failed`, `Timeout` or `SEGFAULT`, without their output."""
    rows = list(enumerate(ends.items(), 1))
    shown = {"Passed": "   Passed", "SEGFAULT": "***Exception: SegFault"}
    failed = [f"\t{n:3} - {name} ({end})" for n, (name, end) in rows if end != "Passed"]
    return "\n".join(
        [
            *(
                f"{n}/{len(rows)} Test #{n}: {name} {'.' * 20}{shown.get(end, f'***{end}')}    0.31 sec"
                for n, (name, end) in rows
            ),
            "",
            f"{100 - 100 * len(failed) // len(rows)}% tests passed, {len(failed)} tests failed out of {len(rows)}",
            "",
            "The following tests FAILED:",
            *failed,
            "Errors while running CTest",
        ]
    )
