import http.client
import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from bot.runners.cli.startup import open_database
from bot.runners.server.jobs.job import Job, Queue
from bot.store import parked
from tests.standin.server import PEM, SECRET, Fault
from tests.support.job_table import change_job
from tests.support.reports import assertion, bare, overflow
from tests.support.served import COMMAND, until

on_sqlite = pytest.mark.skipif("TEST_POSTGRES" in os.environ, reason="about SQLite")


def ask(bot, method, path, **headers):
    with closing(http.client.HTTPConnection(bot.url.removeprefix("http://"), timeout=10)) as connection:
        connection.request(method, path, headers={name.replace("_", "-"): it for name, it in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_issue_gets_one_reply_however_often_it_is_delivered(running, private_repo):
    number = private_repo.open_issue(bare(assertion()))
    delivery = next(it for it in reversed(running.github.deliveries) if it["action"] == "opened")
    assert running.github.redeliver(delivery)["status_code"] == 202
    assert running.reply(private_repo, number).says("shrinkTensor")
    assert [line["delivery"] for line in running.logged("took in")].count(delivery["guid"]) == 1


def test_failing_log_gets_a_reply_and_no_secret_is_logged(running, private_repo):
    pasted = "ghp_" + "a1B2" * 9
    pull = private_repo.open_pull()
    private_repo.finish_check("linux-asan", pull, f"{overflow()}\n{assertion(condition=f'ok({pasted})')}")
    reply = running.reply(private_repo, pull)
    assert reply.says("decodeHeader")
    written = reply.markdown + running.log.read_text()
    secrets = [pasted, SECRET, PEM.splitlines()[1], "sig=abc", "for-the-scraper", *running.github.tokens]
    assert not [secret for secret in secrets if secret in written]


def test_silence_is_logged_with_its_delivery_and_its_reason(running, private_repo):
    number = private_repo.open_issue("Please add a dark theme.")
    guid = running.github.deliveries[-1]["guid"]
    running.settle()
    [line] = [line for line in running.logged("decided") if line["delivery"] == guid]
    assert (line["repository"], line["thread"], line["reply"]) == (private_repo.id, number, "nothing")
    assert "no crash" in line["reason"]


def test_comment_that_was_created_despite_a_502_is_not_posted_again(running, private_repo):
    running.github.faults.append(Fault("POST", rf"{private_repo.name}/issues/\d+/comments$", after=True))
    assert running.reply(private_repo, private_repo.open_issue(bare(assertion()))).says("shrinkTensor")
    assert "502" in running.logged("will retry")[-1]["cause"]


@pytest.mark.parametrize(
    ("event", "body", "secret", "status"),
    [
        ("issues", b"{}", None, 401),
        ("issues", b"{}", "another secret", 401),
        ("issues", b"payload=%7B%7D", SECRET, 400),
        ("issues", b"[]", SECRET, 400),
        ("issues", b"[" * 100_000, SECRET, 400),
        ("issues", b'{"action": "opened", "issue": 7}', SECRET, 400),
        ("", b"{}", SECRET, 400),
        ("ping", b"{}", SECRET, 200),
        ("issues", b'{"action": "pinned"}', SECRET, 200),
        ("issues", json.dumps({"action": "pinned", "padding": "x" * 2_000_000}).encode(), SECRET, 200),
    ],
    ids=lambda value: str(value)[:20],
)
def test_delivery_that_cannot_be_used_is_answered_by_its_fault(running, event, body, secret, status):
    assert running.github.post(event, body, secret=secret) == status


def test_body_past_25_mb_is_refused_before_it_is_read(running):
    assert ask(running, "POST", "/webhook", Content_Length=str(26 * 2**20)) == (413, "The body is larger than 25 MB.\n")


def test_sender_that_hangs_up_within_the_body_is_logged_as_a_refusal(running):
    with closing(http.client.HTTPConnection(running.url.removeprefix("http://"), timeout=10)) as connection:
        connection.request("POST", "/webhook", b"{", {"Content-Length": "100", "Expect": "100-continue"})
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
    until(lambda: any("did not arrive whole" in line["cause"] for line in running.logged("refused a delivery")))


@on_sqlite
def test_delivery_that_cannot_be_stored_gets_503_and_can_be_sent_again(running, private_repo):
    with closing(sqlite3.connect(running.folder / "bot.db", isolation_level=None)) as database:
        database.execute("create trigger full before insert on workflow_status begin select raise(fail, 'full'); end")
        number = private_repo.open_issue(bare(assertion()))
        database.execute("drop trigger full")
    refused = running.github.deliveries[-1]
    assert refused["status_code"] == 503
    running.github.redeliver(refused)
    assert running.reply(private_repo, number).says("shrinkTensor")


def test_metrics_need_their_token_and_name_no_repository(running, private_repo):
    running.reply(private_repo, private_repo.open_issue(bare(assertion())))
    assert ask(running, "GET", "/metrics")[0] == ask(running, "GET", "/metrics", Authorization="Bearer x")[0] == 401
    status, text = ask(running, "GET", "/metrics", Authorization="Bearer for-the-scraper")
    values = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    assert (status, values["dejacrash_database_up"]) == (200, "1.0")
    assert float(values['dejacrash_deliveries_total{outcome="stored"}']) >= 2
    assert float(values['dejacrash_jobs_pending{queue="threads"}']) == 0
    assert float(values['dejacrash_jobs_wait_seconds{queue="threads"}']) == 0
    assert not [name for name in (*private_repo.name.split("/"), str(private_repo.id)) if name in text]


def test_job_under_which_workers_keep_dying_is_parked_instead_of_run(running):
    jobs = open_database(running.env["DATABASE_URL"])
    with jobs.database.write() as connection:
        jobs.add(connection, Job("tidy", Queue.BACKGROUND, "deadly"), key="deadly", delay=600)
    change_job(jobs.database, "deadly", recovery_attempts=11, status="ENQUEUED")
    until(lambda: "deadly" not in jobs.unfinished())
    jobs.park_abandoned()  # A worker does so once a minute.
    with jobs.database.read() as connection:
        assert [it.job["lane"] for it in parked.every(connection)] == ["deadly"]
    jobs.database.engine.dispose()


@on_sqlite
def test_second_worker_on_one_sqlite_file_is_refused(running):
    until(lambda: running.logged("worker started"))
    second = subprocess.run([*COMMAND, "worker"], env=running.env, capture_output=True, text=True, timeout=60)
    [sentence] = second.stderr.splitlines()
    assert second.returncode == 1
    assert "Another worker is using this SQLite database" in sentence
