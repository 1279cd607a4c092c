"""A bug in one format or stage costs only that part."""

import pytest

from bot.model import faults
from bot.parse import find_failures
from tests.parse.texts import assertion, overflow

TEXT = f"thread 'main' panicked at src/a.rs:1:1:\nboom\n\n{assertion()}\n{overflow()}"


def broken(*_):
    raise TypeError("a bug")


@pytest.mark.parametrize(
    ("function", "part", "tools"),
    [
        ("bot.parse.formats.rust.read_backtrace", "format rust", ["assert", "asan"]),
        ("bot.parse.merge_reports", "merging reports", ["rust", "assert", "asan"]),
        ("bot.parse.count_repeats", "counting repeats", ["rust", "assert", "asan"]),
    ],
)
def test_fault_is_logged_and_counted_and_the_rest_is_read(monkeypatch, caplog, function, part, tools):
    monkeypatch.setattr(function, broken)
    with pytest.raises(TypeError):
        find_failures(TEXT)
    monkeypatch.setattr(faults, "STRICT", False)
    before = faults.counts().get(part, 0)
    assert [failure.tool for failure in find_failures(TEXT)] == tools
    assert faults.counts()[part] == before + 1
    assert part in caplog.text and "a bug" in caplog.text
