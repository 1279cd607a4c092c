"""What the C and C++ runtimes say before they abort: uncaught exceptions, a corrupt heap, a smashed stack."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor
from bot.parse.patterns import regex
from bot.parse.stacks.reader import crash_stack, read_stack

GNU = regex(r"terminate called after throwing an instance of ['‘’](?P<type>[^'’]++)['’]")
LLVM = regex(r"terminating (?:with|due to) uncaught exception of type (?P<what>\S.*)")
WHAT = regex(r"what\(\): *+(.*)")
TERMINATE = regex(
    r"(?:terminate called (?:without an active|throwing an) exception|pure virtual method called"
    r"|Pure virtual function called!)(?=\s*+$|\s*+Abort)"
)
HEAP = regex(
    r"(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate|mremap_chunk|_int_malloc|tcache_thread_shutdown)\(\): "
    r"(?:invalid|double|corrupted|unaligned|unsorted|mismatching|memory corr|smallbin|largebin"
    r"|too many)[\w ()>-]{0,80}+"
    r"|double free or corruption \([\w! ]++\)|corrupted (?:double-linked list|size vs\. prev_size)[\w ()]{0,30}+"
    r"|malloc: (?:\*\*\* error for object|Heap corruption|Incorrect checksum|Double free).*|Scudo ERROR: [a-z][\w -]++)"
    r"(?=\s*+$|: 0x|\s*+Abort|\s*+\[\d++\]|[`\"”])"
)
OVERFLOW = regex(r"\*\*\* (?P<what>stack smashing|buffer overflow) detected \*\*\*(?=: |\s*+$)")
IN_A_SENTENCE = regex(r"(?:\b[a-z]{2,}+ ){3}$")
OPEN_QUOTE = regex(r"\s[`\"“]$")
# A sentence may quote these messages to explain them. One that says this before the quote has met one.
MET = regex(r"\b(?:crash|die[sd]|abort|fail|exit|g[eo]t|print|says|error)[^.`]{0,60}[`\"“]$", re.IGNORECASE)


def _failure(cursor: LineCursor, kind: str, message: str) -> Failure:
    return Failure("cxx", kind, message, crash_stack(read_stack(cursor)))


def parse_gnu(cursor: LineCursor) -> Failure:
    what = WHAT.search(cursor.line)
    if not what:
        lines = cursor.ahead(3, through=True)
        if what := next(filter(None, map(WHAT.search, lines)), None):
            cursor.share()
    message = f"{cursor.header['type']}: {what[1]}" if what else cursor.header["type"]
    if cursor.at_boundary:  # The exception carries another report, which reads the stack.
        return Failure("cxx", "uncaught-exception", message)
    return _failure(cursor, "uncaught-exception", message)


def parse_llvm(cursor: LineCursor) -> Failure:
    what = cursor.header["what"]
    # Objective-C has already said which exception it was.
    return _failure(cursor, "abrt" if what.startswith("NSException") else "uncaught-exception", what)


def parse_terminate(cursor: LineCursor) -> Failure | None:
    if IN_A_SENTENCE.search(cursor.head[-60:]):
        return None
    if TERMINATE.search(next(cursor.ahead(1, through=True), "")):
        cursor.keep()
    return _failure(cursor, "terminate", cursor.header[0])


def parse_heap(cursor: LineCursor) -> Failure | None:
    before = cursor.head[-80:]
    if IN_A_SENTENCE.search(before) or (OPEN_QUOTE.search(before) and not MET.search(before)):
        return None
    return _failure(cursor, "heap-corruption", cursor.header[0].removesuffix("Aborted (core dumped)"))


def parse_overflow(cursor: LineCursor) -> Failure:
    what = cursor.header["what"]
    return _failure(cursor, what.replace(" ", "-"), f"{what} detected")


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
