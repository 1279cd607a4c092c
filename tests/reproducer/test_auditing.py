"""The audit as a whole: later comments, faults, and texts that nobody would write."""

import random
from pathlib import Path

import pytest

from bot.model import faults
from bot.parse import find_failures
from bot.reproducer import PARTS, AttachedFile, audit, auditing
from tests.reproducer.reports import OVERFLOW, fenced

REPORTS = sorted((Path(__file__).parents[1] / "cases" / "field").glob("*.md"))
PIECES = [
    *"`\"'()[]<>|$#\\\n\r\t\0\xa0\u2028\ud800İ²",
    *[
        "```",
        "\n> ",
        "\n    ",
        "\n$ ",
        "<!--",
        "-->",
        "<pre>",
        " && ",
        " | ",
        "A=",
        "sudo ",
        "RUN: ",
        "Command: ",
        "./",
    ],
    *["v1.2", "nightly-2025-01-02", " 1a2b3c4 ", "version ", "https://a.b/c/d/commit/", ".tar.gz", "\n### Input\n"],
]


@pytest.fixture(autouse=True)
def strict(monkeypatch):
    monkeypatch.setattr(faults, "STRICT", True)


@pytest.mark.parametrize(
    "comment",
    [
        "Thanks!",
        "Will do, give me 2 days.",
        "Sure, I'll post the input and the command tomorrow at 10.30.",
        "> Please paste `quill --strict doc.ql` or the like, and say if it is 3.1.0.\n\nWill do.",
        "Same here: https://github.com/acme/quill/issues/12",
        f"It happened again:\n{fenced(OVERFLOW)}",
    ],
)
def test_a_comment_that_gives_nothing_leaves_every_part_missing(comment):
    assert audit([comment], [], "quill").missing == PARTS


def test_a_later_comment_gives_the_parts_without_a_failure():
    result = audit([f"{fenced('a = (', 'ql')}\n`quill a.ql` with quill 3.1.0"], [], "quill")
    assert (result.missing, result.unsure) == ((), ())


def test_a_fault_is_logged_and_counted_and_asks_for_nothing(monkeypatch, caplog):
    monkeypatch.setattr(faults, "STRICT", False)
    monkeypatch.setattr(auditing, "read_blocks", None)
    before = faults.counts().get("reproducer audit", 0)
    result = audit(["It crashes."], [])
    assert (result.missing, result.unsure) == ((), PARTS)
    assert faults.counts()["reproducer audit"] == before + 1
    assert "TypeError" in caplog.text


def mutated(text, chance):
    for _ in range(chance.randint(1, 12)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        insertion = chance.choice([chance.choice(PIECES), text[other : other + 60], ""])
        text = text[:at] + insertion + text[at + chance.choice([0, 0, 1, 30]) :]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_mutated_reports_are_audited_without_a_fault(seed):
    chance = random.Random(seed)
    for path in chance.sample(REPORTS, 20):
        original = path.read_text("utf-8")
        failures = find_failures(original)
        for _ in range(4):
            text = mutated(original, chance)
            files = [AttachedFile("link", chance.choice(["a.sh", "a.log", "a", ""]), text)][: chance.randint(0, 1)]
            result = audit([text], failures, chance.choice([None, "quill", "rust"]), files)
            assert set(result.missing).isdisjoint(result.unsure)
            assert not (result.versions and "version" in result.missing + result.unsure)
            assert not (result.command and "command" in result.missing + result.unsure)
