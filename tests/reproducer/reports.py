"""Failures of a made-up project, Quill, and of some toolchains."""

from bot.parse import find_failures
from bot.reproducer import audit

OVERFLOW = """\
==41==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000014 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2
READ of size 4 at 0x602000000014 thread T0
    #0 0x55e1a000 in quill::readHeader(quill::Buffer const&) /src/quill/lib/reader.cpp:52:10
    #1 0x55e1b000 in quill::load(char const*) /src/quill/lib/load.cpp:210:3
    #2 0x55e1c000 in main /src/quill/tools/main.cpp:31:5

SUMMARY: AddressSanitizer: heap-buffer-overflow /src/quill/lib/reader.cpp:52:10 in quill::readHeader"""
ASSERTION = "quill: /src/quill/lib/page.cpp:88: void quill::Page::flush(): Assertion `!lines.empty()' failed."
CLANG_CRASH = """\
clang: /src/llvm/clang/lib/Sema/Sema.cpp:10: void clang::Sema::check(): Assertion `Scope && "no scope"' failed.
Stack dump:
0.\tProgram arguments: /opt/llvm/bin/clang -O2 -c /home/ann/work/a.c
1.\t<eof> parser at end of file"""
RUSTC_CRASH = """\
thread 'rustc' panicked at compiler/rustc_middle/src/ty/mod.rs:10:5:
no type for node
error: the compiler unexpectedly panicked. this is a bug."""
CPYTHON_CRASH = "python: Objects/listobject.c:40: list_resize: Assertion `self->ob_item != NULL' failed."


def fenced(text, language=""):
    return f"```{language}\n{text}\n```"


def audited(*texts, project=None):
    return audit(texts, [failure for text in texts for failure in find_failures(text)], project)
