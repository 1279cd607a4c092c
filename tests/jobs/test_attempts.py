import logging

import pytest
from sqlalchemy.exc import OperationalError

from bot.github.errors import RateLimitError, UnavailableError, refusal
from bot.runners.server.jobs import attempts
from bot.runners.server.jobs.job import Job, Queue
from bot.store import parked

JOB = Job("reconcile", Queue.THREADS, "7:1", {"number": 12}, delivery="first-delivery")


class Runner:
    """Runs a job and each of its retries, with no waiting. The job raises the given errors in turn."""

    def __init__(self, database):
        self.database, self.delays, self.runs, self._waiting = database, [], 0, []

    def add(self, connection, job, *, delay=0, key=None):
        self.delays.append(delay)
        self._waiting.append(job)

    def run(self, errors, job=JOB):
        self._errors, self._waiting = iter(errors), [job]
        while self._waiting:
            attempts.attempt(self._waiting.pop(), self._fail, self.database, self)
        return self

    def parked(self):
        with self.database.read() as connection:
            return parked.every(connection)

    def _fail(self, job):
        self.runs += 1
        if error := next(self._errors, None):
            raise error


@pytest.fixture
def runner(queue, caplog):
    caplog.set_level(logging.INFO, "bot")
    return Runner(queue.database)


def outage(times):
    return [UnavailableError("GitHub answered 502")] * times


def test_first_three_retries_come_within_thirty_seconds(runner):
    runner.run(outage(3))
    assert (runner.runs, runner.parked()) == (4, [])
    assert 0 < sum(runner.delays) < 30


def test_job_is_parked_with_its_cause_after_hours_of_outage(runner):
    [kept] = runner.run(outage(100)).parked()
    assert sum(runner.delays) > 10 * 3600
    assert (kept.job["args"], kept.job["delivery"], kept.error) == (JOB.args, JOB.delivery, "GitHub answered 502")


def test_recurring_job_is_left_for_its_next_run_rather_than_parked(runner):
    runner.run(outage(100), Job("tidy", Queue.BACKGROUND, "tidy", recurs=True))
    assert (runner.runs, runner.parked()) == (4, [])


def test_rate_limit_is_waited_out_in_full_and_never_parks(runner):
    runner.run([RateLimitError(90)] * 30)
    assert (runner.runs, runner.parked()) == (31, [])
    assert 90 <= min(runner.delays) < max(runner.delays) <= 90 + 600


def test_rate_limit_uses_up_no_retry(runner):
    assert runner.run([RateLimitError(0)] * 3 + outage(1)).delays[-1] == attempts.RETRY_DELAYS[0]


def test_refusal_ends_the_job_at_once_with_one_line_that_names_the_remedy(runner, caplog):
    runner.run([refusal(403, "POST /comments", "Repository was archived so is read-only.")])
    assert (runner.runs, runner.parked()) == (1, [])
    [line] = caplog.records
    assert "Unarchive the repository" in line.cause


def test_expected_faults_log_no_traceback(runner, caplog):
    runner.run([RateLimitError(1), OperationalError("", None, Exception("server closed")), *outage(100)])
    assert {"deferred", "will retry"} < set(caplog.messages)
    assert not any(line.exc_info for line in caplog.records)


def test_bug_logs_its_traceback_and_is_parked_soon_without_its_secret(runner, caplog):
    token = "ghs_" + "a1" * 18
    [kept] = runner.run([ValueError(f"odd header {token}")] * 100).parked()
    assert runner.runs == 4
    assert kept.error == "odd header [redacted]"
    assert caplog.records[0].exc_info


def test_job_runs_again_only_from_the_queue_after_the_database_was_away(runner, monkeypatch):
    down, add = [OperationalError("", None, Exception("connection refused"))] * 20, runner.add

    def add_once_up(*args, **options):
        if down:
            raise down.pop()
        add(*args, **options)

    monkeypatch.setattr(runner, "add", add_once_up)
    monkeypatch.setattr(attempts, "_DATABASE_WAIT_SECONDS", 0)
    runner.run(down[:1])
    assert (down, runner.runs, runner.delays) == ([], 2, [1])
