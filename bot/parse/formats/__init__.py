"""The table of formats. Where several have an anchor in one line, the first that reads it wins."""

from __future__ import annotations

from bot.parse.clean.line_cursor import Format
from bot.parse.formats import (
    assertion,
    bare,
    catch,
    check,
    cxx,
    debugger,
    filecheck,
    gcc,
    go,
    gtest,
    jvm,
    llvm,
    macro,
    pytest,
    python,
    qt,
    rust,
    sanitizer,
    ubsan,
    valgrind,
)

FORMATS: tuple[Format, ...] = (
    *sanitizer.FORMATS,
    *ubsan.FORMATS,
    *valgrind.FORMATS,
    *rust.FORMATS,
    *assertion.FORMATS,
    *qt.FORMATS,
    *llvm.FORMATS,
    *check.FORMATS,
    *cxx.FORMATS,
    *gcc.FORMATS,
    *python.FORMATS,
    *go.FORMATS,
    *jvm.FORMATS,
    *debugger.FORMATS,
    *gtest.FORMATS,
    *catch.FORMATS,
    *pytest.FORMATS,
    *filecheck.FORMATS,
    *macro.FORMATS,
    *bare.FORMATS,
)
