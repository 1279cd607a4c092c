"""What the C and C++ runtimes say before they abort: uncaught exceptions, a corrupt heap, a smashed stack."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.passage import Format, LineCursor
from bot.parse.stacks import crash_stack, read_stack

GNU = re.compile(r"terminate called after throwing an instance of ['‘’](?P<type>[^'’]++)['’]")
LLVM = re.compile(r"terminating (?:with|due to) uncaught exception of type (?P<what>\S.*)")
WHAT = re.compile(r"what\(\): *+(.*)")
TERMINATE = re.compile(
    r"(?:terminate called (?:without an active|throwing an) exception|pure virtual method called"
    r"|Pure virtual function called!)(?=\s*+$|\s*+Abort)"
)
HEAP = re.compile(
    r"(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate|mremap_chunk|_int_malloc|tcache_thread_shutdown)\(\): "
    r"(?:invalid|double|corrupted|unaligned|unsorted|mismatching|memory corr|smallbin|largebin"
    r"|too many)[\w ()>-]{0,80}+"
    r"|double free or corruption \([\w! ]++\)|corrupted (?:double-linked list|size vs\. prev_size)[\w ()]{0,30}+"
    r"|malloc: (?:\*\*\* error for object|Heap corruption|Incorrect checksum|Double free).*|Scudo ERROR: [a-z][\w -]++)"
    r"(?=\s*+$|: 0x|\s*+Abort|\s*+\[\d++\]|[`\"”])"
)
OVERFLOW = re.compile(r"\*\*\* (?P<what>stack smashing|buffer overflow) detected \*\*\*(?=: |\s*+$)")
IN_A_SENTENCE = re.compile(r"(?:\b[a-z]{2,}+ ){3}$")
OPEN_QUOTE = re.compile(r"\s[`\"“]$")
# A sentence may quote these messages to explain them. One that says this before the quote has met one.
MET = re.compile(r"\b(?:crash|die[sd]|abort|fail|exit|g[eo]t|print|says|error)[^.`]{0,60}[`\"“]$", re.IGNORECASE)


def _failure(passage: LineCursor, kind: str, message: str) -> Failure:
    return Failure("cxx", kind, message, crash_stack(read_stack(passage)))


def parse_gnu(passage: LineCursor) -> Failure:
    what = WHAT.search(passage.line)
    if not what:
        lines = passage.ahead(3, through=True)
        if what := next(filter(None, map(WHAT.search, lines)), None):
            passage.share()
    message = f"{passage.header['type']}: {what[1]}" if what else passage.header["type"]
    if passage.at_boundary:  # The exception carries another report, which reads the stack.
        return Failure("cxx", "uncaught-exception", message)
    return _failure(passage, "uncaught-exception", message)


def parse_llvm(passage: LineCursor) -> Failure:
    return _failure(passage, "uncaught-exception", passage.header["what"])


def parse_terminate(passage: LineCursor) -> Failure | None:
    if IN_A_SENTENCE.search(passage.head[-60:]):
        return None
    if TERMINATE.search(next(passage.ahead(1, through=True), "")):
        passage.keep()
    return _failure(passage, "terminate", passage.header[0])


def parse_heap(passage: LineCursor) -> Failure | None:
    before = passage.head[-80:]
    if IN_A_SENTENCE.search(before) or (OPEN_QUOTE.search(before) and not MET.search(before)):
        return None
    return _failure(passage, "heap-corruption", passage.header[0].removesuffix("Aborted (core dumped)"))


def parse_overflow(passage: LineCursor) -> Failure:
    what = passage.header["what"]
    return _failure(passage, what.replace(" ", "-"), f"{what} detected")


FORMATS = (
    Format(("terminate called after",), GNU, parse_gnu),
    Format(("uncaught exception of",), LLVM, parse_llvm),
    Format(("terminate called without", "terminate called throw", "ure virtual "), TERMINATE, parse_terminate),
    Format(
        (
            "free(): ",
            "alloc(): ",
            "chunk(): ",
            "consolidate(): ",
            "shutdown(): ",
            "free or corrupt",
            "corrupted double",
            "corrupted size",
            ") malloc: ",
            "Scudo ERROR",
        ),
        HEAP,
        parse_heap,
    ),
    Format((" detected ***",), OVERFLOW, parse_overflow),
)
