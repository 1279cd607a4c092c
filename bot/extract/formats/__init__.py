"""The table of formats. Where several have an anchor in one line, the first that reads it wins."""

from __future__ import annotations

from bot.extract.formats import assertion, bare, gtest, llvm, sanitizer, ubsan
from bot.extract.passage import Format

FORMATS: tuple[Format, ...] = (
    sanitizer.REPORT,
    sanitizer.CUT_REPORT,
    sanitizer.LONE_SUMMARY,
    ubsan.FORMAT,
    assertion.GLIBC_FORMAT,
    assertion.LIBCXX_FORMAT,
    assertion.FAILED_FORMAT,
    assertion.DIALOG_FORMAT,
    llvm.FATAL_FORMAT,
    llvm.UNREACHABLE_FORMAT,
    llvm.DUMP_FORMAT,
    gtest.EXPECTATION,
    gtest.FAILED_TEST,
    bare.FORMAT,
)
