import time
from dataclasses import replace

import pytest

from bot import logs
from bot.runners.server.jobs.job import Job, Queue
from bot.store import parked
from tests.support.job_table import change_job

JOB = Job("reconcile", Queue.THREADS, "7:1", {"number": 12})
WEEK = 7 * 86_400


def add(queue, key, job=JOB, delay=0, **columns):
    with queue.database.write() as connection:
        queue.add(connection, job, key=key, delay=delay)
    if columns:
        change_job(queue.database, key, **columns)


def test_key_that_has_run_never_runs_again(queue):
    add(queue, "delivery", status="SUCCESS")
    add(queue, "delivery")
    assert queue.unfinished() == {}


def test_job_is_stored_only_if_its_transaction_commits(queue):
    with pytest.raises(KeyError), queue.database.write() as connection:
        queue.add(connection, JOB)
        raise KeyError
    assert queue.unfinished() == {}


def test_job_carries_the_delivery_that_caused_it(queue):
    with logs.context(delivery="first-delivery"):
        add(queue, "look")
    assert queue.unfinished()["look"].delivery == "first-delivery"


def test_waiting_running_and_delayed_jobs_count_as_pending(queue):
    add(queue, "waiting")
    add(queue, "running", status="PENDING", executor_id="busy")
    add(queue, "delayed", Job("read-log", Queue.LOGS, "7"), delay=60)
    add(queue, "done", Job("tidy", Queue.BACKGROUND, "tidy"), status="SUCCESS", executor_id="idle")
    assert sorted(row.queue_name for row in queue.pending()) == ["logs", "threads", "threads"]
    assert queue.busy_lanes() == {"7:1", "7"}
    assert [row.executor_id for row in queue.running()] == ["busy"]


def test_wait_for_a_worker_starts_when_a_job_is_due(queue):
    add(queue, "retry", status="ENQUEUED", created_at=1000, delay_until_epoch_ms=5000)
    add(queue, "waiting", created_at=7000)
    add(queue, "running", status="PENDING", created_at=2000)
    add(queue, "not due", Job("read-log", Queue.LOGS, "7"), delay=60)
    before, waits, after = time.time(), queue.longest_waits(), time.time()
    assert list(waits) == ["threads"] and before - 5 <= waits["threads"] <= after - 5


def test_pruning_takes_only_jobs_that_are_both_old_and_over(queue):
    old = int((time.time() - WEEK - 60) * 1000)
    add(queue, "old and done", status="SUCCESS", created_at=old)
    add(queue, "old and delayed", delay=60, created_at=old)
    add(queue, "old and not yet parked", status="ERROR", created_at=old)
    add(queue, "new and done", status="SUCCESS")
    queue.prune(time.time() - WEEK)
    assert [queue.has(key) for key in ("old and done", "old and delayed", "new and done")] == [False, True, True]
    with queue.database.read() as connection:
        assert [Job(**it.job) for it in parked.every(connection)] == [JOB]


def test_job_that_the_library_gave_up_on_is_parked_once(queue):
    add(queue, "broken", status="ERROR")
    add(queue, "waiting")
    queue.park_abandoned()
    queue.park_abandoned()
    with queue.database.read() as connection:
        assert [Job(**it.job) for it in parked.every(connection)] == [JOB]
    assert list(queue.unfinished()) == ["waiting"]


def test_abandoned_job_that_was_retried_is_not_parked_again(queue):
    add(queue, "deadly", status="MAX_RECOVERY_ATTEMPTS_EXCEEDED")
    queue.park_abandoned()
    with queue.database.write() as connection:
        parked.take(connection, parked.every(connection)[0].id)
    queue.park_abandoned()
    with queue.database.read() as connection:
        assert (parked.every(connection), queue.has("deadly")) == ([], True)


def test_delivery_that_comes_twice_is_stored_once(queue):
    first, second = replace(JOB, delivery="first"), replace(JOB, delivery="second")
    queue.add_deliveries([first, first])
    change_job(queue.database, "first", status="SUCCESS")
    queue.add_deliveries([second, first])
    assert list(queue.unfinished()) == ["second"]
