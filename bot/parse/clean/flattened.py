"""Splits a report that lost its newlines, at the ways in which the lines of reports start."""

from __future__ import annotations

from itertools import pairwise

from bot.parse.patterns import regex

_STARTS = (
    # Native frames
    r"(?:frame )?#\d{1,4}:? {1,4}(?:0x[0-9a-f]{4}|(?=[A-Za-z_][\w:]{2,200}+[ (<][(/<\w]))",
    r"#\d{1,3} ++(?=[A-Za-z_(~])",
    r"\d{1,3} ++\S{1,80}+ ++0x[0-9a-f]{16}",
    r"@ ++0x[0-9a-f]{6}",
    # Sanitizers and Valgrind
    r"==\d++==|SUMMARY: \w++:|Thread T\d++ (?:\(|created)|(?:Direct|Indirect) leak of",
    r"(?:READ|WRITE|(?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite))(?: of size \d++)? at 0x",
    r"0x[0-9a-f]++ is located|(?:freed|(?:previously )?allocated) by thread",
    r"(?<=[0-9a-f]\) )(?:Address|HINT|Location|Mutex|AddressSanitizer|Uninitialized) ",
    # LLVM and GCC
    r"Stack dump:|PLEASE submit|Please submit a full|\d\.\s++(?:Program arguments|Running pass)",
    r"0x[0-9a-f]{6,7}+ (?=[a-z_]\w*+(?:\s++\S{1,300}\.cc?:\d|\(|::))|0x[0-9a-f]{6,12}+ \?\?\?",
    # C++ runtimes, glog and GoogleTest
    r"terminate called|what\(\):|\*\*\* Check failure|\[ ++(?:RUN|FAILED|OK) ++\] ",
    r"(?<=: Failure )\S",
    # macOS
    r"Exception (?:Type|Codes|Note): |Thread \d++ Crashed:",
    # Python
    r"Traceback \(most|File \"[^\"]{1,300}+\", line \d|(?:Current thread|Thread) 0x[0-9a-f]++ [(\[]",
    r"The above exception was|During handling of the",
    r"(?:(?<!by: )(?<!\" )(?:[a-z_]{1,40}+\.){1,8})?[A-Z]\w{1,40}(?:Error|Exception): (?=\S)",
    # The JVM
    r"Caused by: |at [\w$./<>]{3,300}+\([\w ]{1,80}+(?:\.\w++:\d++)?\)",
    r"# ++(?:Problematic frame:|JRE version:|[CV] ++\[|# (?:Core dump|No core dump|An error report))",
    # Rust
    r"stack backtrace:|note: (?:run with|Some details)|error: internal compiler error|thread 'rustc' panicked",
    r"\d{1,3}: ++(?:0x[0-9a-f]++ - |<?[a-z_]\w*+::|rust_begin)",
    # Go
    r"goroutine \d++ \[|Goroutine \d++ \(|/[^\s:]{1,300}\.go:\d++",
    r"[\w./*()-]{1,200}?\.\w++\((?:0x|\{0x|\.\.\.\)|\)(?=\s++/\S{1,300}\.go:))",
)
LINE_START = regex(rf"(?<![^\s|])(?:{'|'.join(_STARTS)})")
# Two of these in one line are ordinary: an exception that wraps another, or a prefix that looks like a frame.
WEAK_START = regex(r"[\w.]+(?:Error|Exception): |Caused by|==\d+==|#\d+ +$|.*\((?:0x|\{0x|\.\.\.\))$")


def split_run_together(line: str) -> list[str]:
    """A line in which two lines of a report start has lost its newlines."""
    starts = list(LINE_START.finditer(line))
    strong = sum(not WEAK_START.match(start[0]) for start in starts)
    if strong < 2 and len(starts) < 4:
        return [line]
    cuts = [0, *(start.start() for start in starts if start.start()), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]
