"""What only several processes on PostgreSQL can show. `make test-postgres` runs these."""

import os
import re
import uuid

import psycopg
import pytest

from tests.standin.holding import Hold
from tests.support.postgres import Postgres, new_database
from tests.support.reports import assertion, bare, overflow
from tests.support.served import ServedBot, until

pytestmark = pytest.mark.skipif("TEST_POSTGRES" not in os.environ, reason="needs PostgreSQL")
COMMENTS = r"/issues/\d+/comments$"


def test_peer_finishes_the_job_of_a_killed_worker_but_not_of_a_living_one(github, service):
    repo = service.start().install(github.repo("acme/compiler"))
    until(lambda: len(service.logged("worker started")) == 2)
    comment = Hold(github, "POST", COMMENTS)
    number = repo.open_issue(bare(assertion()))
    assert comment.reached.wait(60)
    with pytest.raises(AssertionError, match="in time"):
        until(lambda: repo.label_names(number), seconds=5)

    with psycopg.connect(service.env["DATABASE_URL"]) as database:
        [(busy,)] = database.execute("select executor_id from dbos.workflow_status where status = 'PENDING'")
    [victim] = [process for process in service.processes if busy.startswith(f"{process.pid}-")]
    service.processes.remove(victim)
    victim.kill()
    victim.wait()
    assert service.reply(repo, number).says("shrinkTensor")
    assert "needs-reproducer" in repo.label_names(number)
    assert [line["worker"] for line in service.logged("took over a dead worker")] == [busy]


def test_database_that_crashes_in_the_middle_of_a_job_and_comes_back_costs_nothing(github, tmp_path):
    with Postgres() as server, ServedBot(github, tmp_path, server.new_database(), workers=2) as bot:
        repo = bot.start().install(github.repo("acme/compiler"))
        until(lambda: len(bot.logged("worker started")) == 2)
        comment = Hold(github, "POST", COMMENTS)
        interrupted = repo.open_issue(bare(assertion()))
        assert comment.reached.wait(60)
        server.stop("immediate")
        comment.release()
        refused, delivery = repo.open_issue(bare(overflow())), github.deliveries[-1]
        assert (delivery["status_code"], bot.pending()) == (503, None)
        until(lambda: bot.logged("waiting for the database"))

        server.start()
        assert github.redeliver(delivery)["status_code"] == 202
        assert bot.reply(repo, interrupted).says("shrinkTensor")
        assert bot.reply(repo, refused).says("decodeHeader")
        assert "needs-reproducer" in repo.label_names(interrupted)
        assert "Traceback" not in bot.log.read_text()


def test_several_processes_migrate_an_empty_database_at_once(github, tmp_path):
    with ServedBot(github, tmp_path, new_database(os.environ["TEST_POSTGRES"]), workers=4) as bot:
        repo = bot.start().install(github.repo("acme/compiler"))
        until(lambda: len(bot.logged("worker started")) == 4)
        assert bot.reply(repo, repo.open_issue(bare(assertion()))).says("shrinkTensor")
        assert "Traceback" not in bot.log.read_text()


def test_server_and_busy_worker_fit_a_database_of_twenty_connections(github, tmp_path):
    server, role = os.environ["TEST_POSTGRES"], f"small_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"create role {role} login connection limit 17")  # Hosts keep three of the twenty back.
        admin.execute(f"create database {role} owner {role}")
    with ServedBot(github, tmp_path, f"{server}/{role}?user={role}", workers=1) as bot:
        bot.start()
        repos = [bot.install(github.repo(f"owner{number}/compiler")) for number in range(3)]
        for repo in repos * 8:
            repo.finish_check("linux-asan", repo.open_pull(), overflow())
        issues = [(repo, repo.open_issue(bare(assertion()))) for repo in repos * 8]
        bot.settle()
        assert all(repo.replies(number) for repo, number in issues)
        assert not re.search("too many connections|QueuePool|pool exhausted", bot.log.read_text())
