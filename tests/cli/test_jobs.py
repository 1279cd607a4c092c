"""`dejacrash jobs`."""

import json
from dataclasses import asdict, replace

import pytest
from click.testing import CliRunner

from bot.model.stored import Repository
from bot.runners.cli.main import main
from bot.runners.server.jobs.job import Job, Queue
from bot.store import parked, repositories

LOOK = Job("reconcile", Queue.THREADS, "1:0", {"repository": 7, "number": 12, "ticket": 1}, "abc", failures=3)
EVENT = Job("ingest", Queue.EVENTS, "1", {"repository": {"id": 7}}, failures=10)


@pytest.fixture(autouse=True)
def two_parked(queue, database_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", database_url)
    with queue.database.write() as connection:
        repositories.describe(connection, Repository(7, "acme/compiler", False, "", "main"))
        parked.add(connection, asdict(LOOK), "KeyError: [red]\x1b[2J", 86_400)
        parked.add(connection, asdict(EVENT), "GitHub answered 502", 90_000)


def jobs(*arguments):
    return CliRunner().invoke(main, ["jobs", *arguments], catch_exceptions=False)


def listed():
    return list(map(json.loads, jobs("list", "--json").stdout.splitlines()))


def test_list_says_what_each_job_was_about_and_why_it_failed():
    assert jobs("list").stdout.splitlines() == [
        "ID  PARKED                KIND       ABOUT             ERROR",
        "1   1970-01-02T00:00:00Z  reconcile  acme/compiler#12  KeyError: [red]�[2J",
        "2   1970-01-02T01:00:00Z  ingest     acme/compiler     GitHub answered 502",
    ]
    assert [(job["id"], job["attempts"], job["delivery"]) for job in listed()] == [(1, 4, "abc"), (2, 11, None)]


def test_retry_queues_a_job_once_with_a_clean_record(queue):
    assert jobs("retry", "1", "1").stdout == "Queued 1 job again.\n"
    assert list(queue.unfinished().values()) == [replace(LOOK, failures=0)]
    assert [job["id"] for job in listed()] == [2]


def test_retry_all_leaves_none_parked(queue):
    jobs("retry", "--all")
    assert (len(queue.unfinished()), jobs("list").stdout) == (2, "No job is parked.\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["1", "9" * 30], "No parked job has the id 999"), ([], "--all"), (["1", "--all"], "either")],
)
def test_a_wrong_retry_changes_nothing(queue, arguments, said):
    result = jobs("retry", *arguments)
    assert (result.exit_code != 0, said in result.stderr) == (True, True)
    assert (queue.unfinished(), len(listed())) == ({}, 2)
