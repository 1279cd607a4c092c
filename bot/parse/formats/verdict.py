"""What a test runner says of a test that failed. It is a failure only where no report explains it."""

from __future__ import annotations

import re

from bot.model.failure import Failure
from bot.parse.clean.line_cursor import Format, LineCursor, Rank
from bot.parse.patterns import regex
from bot.parse.stacks import signals

CTEST_ENDS = (
    *("SEGFAULT", "Failed", "Timeout", "Subprocess aborted", "Child aborted", "ILLEGAL", "NUMERICAL", "OTHER_FAULT"),
    *("Bus error", "SIGTRAP", "Subprocess killed"),
)
# Anchors, and a pattern that names the `test` and its `end`.
VERDICTS = (
    # CTest, as each test ends and in its summary
    (
        ("***Failed", "***Exception:", "***Timeout"),
        r"Test ++#\d++: (?P<test>\S.{0,300}?) ?\.{2,}+ ?(?P<end>[\w ]*+\s?\*\*\*(?:Failed|Timeout|Exception:)[\w ]*?)"
        r"(?=\s++[\d.]++ sec|\s\s|$)",
    ),
    (
        (*(f" ({end})" for end in CTEST_ENDS), " (Exit code 0x"),
        rf"(?<![\w.:-])\d{{1,6}}+ - (?P<test>\S.{{0,300}}?) \((?P<end>{'|'.join(CTEST_ENDS)}|Exit code 0x\w++)(?:\)|$)",
    ),
    # lit
    (("FAIL: ", "TIMEOUT: "), r"\b(?P<end>FAIL|TIMEOUT): [^:]{1,80}+:: (?P<test>\S++) \(\d++ of \d++\)"),
    # Meson
    (
        (" FAIL  ", " TIMEOUT  ", " ERROR  "),
        r"(?<![\w/])\d++/\d++ ++(?:\S++ / )?(?P<test>\S.{0,200}?)(?<!EXPECTED) ++"
        r"(?P<end>(?:FAIL|TIMEOUT|ERROR) ++[\d.]++ ?s.*)",
    ),
    # Bazel
    (
        (" FAILED in ", " TIMEOUT in "),
        r"(?<![\w~+./@:-])(?P<test>@{0,2}[\w~+.-]*+//\S++) ++(?:\(cached\) )?(?P<end>FAILED|TIMEOUT) in \d",
    ),
    ((") (see ",), r"FAIL: (?P<test>@{0,2}[\w~+.-]*+//\S++) (?:\([^()]*+\) )?\((?P<end>[A-Z][\w ]++)\) \(see "),
    # cargo-nextest
    (
        ("SIGSEGV [", "SIGABRT [", "TIMEOUT ["),
        r"(?P<end>SIG[A-Z]++|TIMEOUT) \[ *+[\d.]++s\] (?:\(\S++ )?\S++ (?P<test>\S++)$",
    ),
)
LIT_BANNER = regex(r"TEST '[^']{0,200}? :: (?P<test>[^']++)' FAILED")
LIT_SUMMARY = regex(r"(?P<end>Fail|Timed Out)(?:ed|ing)? Tests \(\d++\):$")
LIT_LISTED = regex(r"[^:]{1,80}+:: (?P<test>\S++)$")
LIT_END = regex(r"Exit Code: -?\w++|Timeout: Reached")
LIT_ERROR = regex(r"error: (?!command failed with)(\S.*)")
EXIT_STATUS = regex(r"Exit(?: Code:)? (-?\d{1,3})\b|exit status (\d{1,3})\b")
NOT_THE_REASON = regex(r"\*\*\*|Exception:|^(?:FAIL|ERROR) ++[\d.]++ ?s")


def _verdict(test: str, end: str, error: str = "") -> Failure:
    if re.search("time(?:d )?out", end, re.IGNORECASE):
        return Failure("test", "timeout", error, test=test)
    status = EXIT_STATUS.search(end)
    number = int(status[1] or status[2]) if status else 0
    kind = signals.BY_NUMBER.get(-number if number < 0 else number - 128) or signals.signal_kind(end, "")
    if not kind and re.search(r"Exception|OTHER_FAULT|ILLEGAL|NUMERICAL|0xc0|killed", end):
        kind = {"illegal": "ill", "numerical": "fpe"}.get(end.rpartition(" ")[2].lower(), signals.UNKNOWN)
    message = error or (NOT_THE_REASON.sub("", end).strip() if kind else "")
    return Failure("test", kind or "failed-test", message, test=test)


def parse_verdict(cursor: LineCursor) -> Failure | None:
    test = cursor.header["test"]
    if any(f": {test} ." in line and " Passed " in line for line in cursor.ahead(3, through=True)):
        return None  # CTest ran it again.
    return _verdict(test, cursor.header["end"])


def parse_lit_banner(cursor: LineCursor) -> Failure:
    end = error = ""
    for line in cursor.ahead(60):
        if found := LIT_END.search(line):
            end = found[0]
        elif found := LIT_ERROR.search(line):
            error = found[1]
        else:
            continue
        cursor.share(skipped=False)
        if error:
            break
    return _verdict(cursor.header["test"], end, error)


def parse_lit_summary(cursor: LineCursor) -> Failure | None:
    """The first test that it lists, for a paste that has nothing else."""
    listed = LIT_LISTED.match(next(cursor.ahead(1), ""))
    if not listed:
        return None
    cursor.keep()
    return _verdict(listed["test"], cursor.header["end"])


FORMATS = (
    Format(("ed Tests (", "ing Tests (", "Out Tests ("), LIT_SUMMARY, parse_lit_summary, False, rank=Rank.VERDICT),
    Format(("' FAILED ",), LIT_BANNER, parse_lit_banner, rank=Rank.VERDICT),
    *(Format(anchors, regex(pattern), parse_verdict, rank=Rank.VERDICT) for anchors, pattern in VERDICTS),
)
