"""`dejacrash known`, on what the bot has learned from the stand-in."""

import json

import pytest
from click.testing import CliRunner

from bot.runners.cli.main import main
from tests.support.reports import complete, overflow


@pytest.fixture(autouse=True)
def environment(database_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", database_url)


@pytest.fixture
def learned(bot, repo):
    """#102 repeats #101, #103 shows no failure, and #104 is another bug."""
    repo.open_issue(complete(overflow()), title="[bold]Boom[/bold] \x1b[2J\u202e")
    repo.open_issue(complete(overflow(shift=3)))
    repo.open_issue("A question.")
    repo.open_issue(complete(overflow("readPalette")))
    bot.settle()
    repo.comment(102, "Duplicate of #101")
    bot.settle()


def known(*arguments):
    return CliRunner().invoke(main, ["known", *arguments], catch_exceptions=False)


def records(*arguments):
    return list(map(json.loads, known(*arguments, "--json").stdout.splitlines()))


def test_list_folds_duplicates_into_the_issue_that_was_kept(learned):
    listed = [(it["issue"], it["example_count"], it["duplicates"], it["linked_from"]) for it in records("list")]

    assert listed == [
        ("acme/compiler#101", 2, ["acme/compiler#102"], ["acme/compiler#102"]),
        ("acme/compiler#104", 1, [], []),
    ]
    header, first, _ = known("list", "Acme/Compiler").stdout.splitlines()
    assert first.split()[:5] == ["acme/compiler#101", "open", "2", "1", "-"]
    assert first.index("heap-buffer-overflow") == header.index("FAILURE")


def test_list_counts_a_recognised_report_as_a_repeat(learned, bot, repo):
    repeat = repo.open_issue(complete(overflow(shift=5)))
    bot.settle()
    first, _ = records("list")
    assert (first["duplicates"], first["repeats"], first["hits"]) == (["acme/compiler#102"], ["acme/compiler#105"], 3)
    assert records("show", f"acme/compiler#{repeat}")[0]["issue"] == "acme/compiler#101"


def test_show_leads_from_a_duplicate_to_its_examples_and_corrections(learned):
    (shown,) = records("show", "https://github.com/acme/compiler/issues/102")

    assert shown["issue"] == "acme/compiler#101"
    assert [example["culprit"] for example in shown["examples"]] == ["acme::decodeHeader"] * 2
    assert [(it["verb"], it["thread"], it["target"]) for it in shown["lessons"]] == [("duplicate", 102, "#101")]
    report = known("show", "acme/compiler#101").stdout
    assert report.startswith("acme/compiler#101  [bold]Boom[/bold] �[2J�\n")
    assert "maintainer on #102: duplicate #101" in report


def test_show_prints_a_stack_once_however_many_examples_share_it(learned):
    report = known("show", "acme/compiler#101").stdout
    assert (report.count("crash stack:"), "/issues/101" in report, "/issues/102" in report) == (1, True, True)


def test_list_takes_a_repositorys_address(learned):
    assert records("list", "https://github.com/acme/compiler/") == records("list", "acme/compiler") != []


def test_an_issue_in_another_tracker_is_known_by_its_address(bot, repo):
    address = "https://bugs.example.com/77"
    repo.comment(repo.open_issue(complete(overflow())), f"/triage known {address} Use -O0.")
    bot.settle()

    (shown,) = records("show", address)

    assert address in [record["issue"] for record in records("list")]
    assert (shown["state"], shown["lessons"][0]["note"]) == (None, "Use -O0.")


def test_an_empty_registry_says_so_except_in_json():
    assert (known("list").stdout, records("list")) == ("No issue is known yet.\n", [])


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["list", "acme/other"], 1, "holds no repository 'acme/other'"),
        (["show", "acme/compiler#103"], 1, "No failure is stored for acme/compiler#103"),
        (["show", "101"], 2, "write it as OWNER/REPO#N"),
    ],
)
def test_what_is_not_there_gets_one_sentence(arguments, status, said):
    result = known(*arguments)
    assert (result.exit_code, said in result.stderr, result.stderr.count("\n")) == (status, True, 1)


def test_a_missing_database_is_not_made(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/none.db")
    assert "There is no database at" in known("list").stderr
    assert not (tmp_path / "none.db").exists()
