"""What a program's name and arguments say: whether it only prepares, runs tests, or needs a file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from bot.reproducer.shell import Invocation
from bot.reproducer.subject import Subject
from bot.reproducer.words import words

_TEST_TARGET = re.compile(r"tests?|pytest|unittest|check-[\w-]+")
_FILE = re.compile(
    r"(?i)[/\\]|\w\.[a-z]\w{0,9}$|\bpoc|file$|^(?:[$<%@]|[.-]$|id[:_]|crash|input|test_?case|seed|corpus|sample|repro)"
)
_PROJECT_TEST = re.compile(r"(?:^|[/\\])(?:tests?|unittests|testsuite|testdata|examples|samples)[/\\]\w")
_OWN_MACHINE = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b|\[::1\]")
_INLINE_PROGRAM_FLAGS = ("-c", "-e", "-E", "--eval", "--command", "--execute", "--query", "--sql", "--expr")
_OUTPUT_FLAGS = ("-o", "--output", "--out", ">", ">>", "2>", "&>")


def runs_tests(call: Invocation) -> bool:
    if call.program in words("test_runners"):
        return True
    if call.program in ("make", "gmake", "ninja") and "check" in call.arguments:
        return True
    takes_targets = call.program in words("build_programs") or call.program in ("python", "x")
    return takes_targets and any(_TEST_TARGET.fullmatch(word) for word in call.arguments[:4])


def sends_a_request(call: Invocation) -> bool:
    """To a server on the reporter's own machine. With any other address, `curl` only downloads."""
    return call.program in ("curl", "wget") and any(_OWN_MACHINE.search(word) for word in call.arguments)


def only_prepares(call: Invocation, subject: Subject) -> bool:
    """Building the project, or asking for a version, is not the command that fails."""
    first = call.arguments[:2]
    if call.arguments == ("-v",) or (len(call.arguments) <= 3 and words("describing_arguments").intersection(first)):
        return True
    if call.program in words("build_programs", "known_programs") and words("preparing_arguments").intersection(first):
        return True
    if call.program in subject.names or sends_a_request(call):
        return False
    if call.program in words("setup_programs") or any("collect_env" in word for word in first):
        return True
    builds = call.program in ("make", "gmake", "ninja", "msbuild") or "build" in first
    return call.program in words("build_programs") and builds and not runs_tests(call) and "run" not in first


def needs_no_file(calls: Sequence[Invocation], subject: Subject) -> bool:
    """Whether these calls, with the project's own checkout, are all that it takes."""
    return all(call.program == "filecheck" or _is_self_contained(call, subject) for call in calls)


def _is_self_contained(call: Invocation, subject: Subject) -> bool:
    if any(word.startswith("--gtest_filter") for word in call.arguments):
        return True
    if sends_a_request(call):
        return not any("@" in word or word in ("-T", "--upload-file") for word in call.arguments)
    if runs_tests(call) and call.program not in ("pytest", "py.test"):
        return not (call.program == "cargo" and subject.toolchain == "rust")  # That builds the reporter's own crate.
    arguments = [word for before, word in pairwise(("", *call.arguments)) if before not in _OUTPUT_FLAGS]
    has_program = any(flag in _INLINE_PROGRAM_FLAGS and value[0] in "\"'" for flag, value in pairwise(arguments))
    if files := [word for word in arguments if _names_a_file(word) and not (has_program and word.endswith(".jar"))]:
        return all(_is_in_the_project(file, subject) for file in files)
    if has_program or runs_tests(call):
        return True
    is_generic = call.program in words("build_programs", "known_programs") or call.path.endswith((".sh", ".py"))
    if is_generic or subject.is_compiler or _FILE.search(call.program):
        return False
    return subject.may_be(call.program) and (bool(arguments) or subject.is_called(call.program))


def _names_a_file(word: str) -> bool:
    value = word.partition("=")[2] if word.startswith("-") and word != "-" else word
    is_text = value[:1] in "\"'" and " " in value and not re.search(r"\w\.[a-z]{2,8}['\"]", value)
    return not (is_text or value.startswith(("/dev/", "2>", ">"))) and bool(_FILE.search(value.strip("\"'")[-200:]))


def _is_in_the_project(file: str, subject: Subject) -> bool:
    """`tests/a.txt` is, and so is `/src/acme/tests/a.txt`, but not `/home/ann/tests/a.txt`."""
    test = _PROJECT_TEST.search(file)
    if test is None:
        return False
    parent = re.split(r"[/\\]", file[: test.start()])[-1].lower()
    return file[0] not in "/~" or subject.may_be(parent)
