"""What the config's patterns select."""

import pytest

from bot.config import Area, Rule, parse_config
from bot.model.failure import Failure, Frame, Stack

FAILURE = Failure(
    "asan",
    "heap-use-after-free",
    "READ of size 4",
    (
        Stack("crash", (Frame("int acme::decodeHeader<int>(char const*)", "C:\\src\\lib\\Bytecode\\Reader.cpp"),)),
        Stack("freed", (Frame("acme::Pool::release()"),)),
    ),
    test="Reader.Empty[utf8]",
)


@pytest.mark.parametrize(
    ("match", "applies"),
    [
        ({"tool": "asan", "kind": "heap-*", "message": "READ of size *"}, True),
        ({"message": "of size"}, True),
        ({"frames": ["acme::decode*", "acme::Pool::release"]}, True),
        ({"frames": ["lib/Bytecode/*"]}, True),
        ({"test": "Reader.*[utf8]"}, True),
        ({"tool": "asan", "kind": "heap-buffer-overflow"}, False),
        ({"tool": "tsan"}, False),
        ({"message": "WRITE"}, False),
        ({"frames": ["acme::decode*", "acme::emit*"]}, False),
        ({"frames": ["code/Reader.cpp"]}, False),
        ({"test": "Writer.*"}, False),
        ({"log": "READ of size"}, False),
    ],
)
def test_a_rule_applies_when_all_its_conditions_hold(match, applies):
    assert Rule(issue="#12", match=match).applies(FAILURE) is applies


def test_only_a_log_rule_applies_to_a_line():
    line = "write a.o: No space left on device (28)"
    assert Rule(issue="#12", match={"log": "No space * device"}).applies_to_line(line)
    assert not Rule(issue="#12", match={"log": "Out of memory"}).applies_to_line(line)
    assert not Rule(issue="#12", match={"message": "No space"}).applies_to_line(line)


@pytest.mark.parametrize(
    ("paths", "covers"),
    [
        (["lib/Bytecode/**"], True),
        (["lib/Bytecode"], True),
        (["./lib/"], True),
        (["/lib/**/*.cpp"], True),
        (["*.cpp"], True),
        (["lib/*.cpp"], False),
        (["lib/Byte"], False),
        (["Bytecode/**"], False),
        (["lib/**", "!lib/Bytecode/v2/**"], False),
    ],
)
def test_an_area_covers_paths_as_gitignore_would(paths, covers):
    assert Area(paths=paths).covers("lib/Bytecode/v2/Reader.cpp") is covers


def test_ignored_users_are_known_in_any_spelling():
    config = parse_config("ignore_users: [LLVMbot, '@helper[bot]']")
    assert [config.ignores_user(login) for login in ("llvmbot", "helper[bot]", "llvm")] == [True, True, False]


def test_an_ignored_check_is_not_scanned_even_when_it_passes():
    checks = parse_config("checks: {ignore: ['nightly-*'], scan_passing: ['*-tsan']}").checks
    assert (checks.ignores("nightly-tsan"), checks.ignores("linux-tsan")) == (True, False)
    assert [checks.scans_passing(name) for name in ("linux-tsan", "nightly-tsan", "lint")] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "follows"),
    [("", True), ("submodules: []", False), ("submodules: third_party/llvm/", True), ("submodules: vendor/*", False)],
)
def test_submodules_are_followed_by_path(text, follows):
    assert parse_config(text).follows_submodule("third_party/llvm") is follows
