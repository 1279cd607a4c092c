"""`dejacrash copy-database`, from SQLite to SQLite or, with TEST_POSTGRES, to PostgreSQL."""

import pytest
from click.testing import CliRunner
from sqlalchemy import JSON, Boolean, Double, Integer, exc, select

from bot.runners.cli.main import main
from bot.runners.cli.startup import open_database
from bot.runners.server.jobs.job import Job, Queue
from bot.runners.server.jobs.queue import JobQueue
from bot.store import bookmarks
from bot.store.database import all_tables

TABLES = all_tables().sorted_tables
WAITING = {"a-delivery": Job("ingest", Queue.EVENTS, "1", {"number": 3}), "b": Job("tidy", Queue.BACKGROUND, "t")}


def sample_row(table, number):
    """The same number in every table, which satisfies each foreign key."""
    samples = {JSON: {"é": [number, None]}, Boolean: True, Double: 1_700_000_000.25 + number, Integer: number}
    return {
        column.name: next((it for kind, it in samples.items() if isinstance(column.type, kind)), f"é 💥 {number}")
        for column in table.columns
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Two rows in every table, and two unfinished jobs."""
    jobs = open_database(f"sqlite:///{tmp_path_factory.mktemp('source') / 'old.db'}")
    with jobs.database.write() as connection:
        for table in TABLES:
            connection.execute(table.insert(), [sample_row(table, number) for number in (1, 40)])
        for delay, (key, job) in enumerate(WAITING.items()):
            jobs.add(connection, job, key=key, delay=delay * 600)
    yield jobs
    jobs.database.engine.dispose()


def contents(jobs):
    with jobs.database.read() as connection:
        return {it.name: connection.execute(select(it).order_by(*it.primary_key)).all() for it in TABLES}


def copy(source, target):
    file = source if isinstance(source, str) else source.database.engine.url.database
    return CliRunner().invoke(main, ["copy-database", file, target], catch_exceptions=False)


def test_every_table_and_unfinished_job_arrives_and_new_ids_follow_the_old(source, queue, database_url):
    before = contents(source)

    result = copy(source, database_url)

    assert result.exit_code == 0, result.output
    assert contents(queue) == contents(source) == before
    assert queue.unfinished() == source.unfinished() == WAITING
    counted = [table for table in TABLES if table.autoincrement_column is not None]
    assert {"lessons", "sightings", "parked_jobs"} <= {table.name for table in counted}
    with queue.database.write() as connection:
        for table in counted:
            row = sample_row(table, 2) | ({"repository_id": 1} if "repository_id" in table.c else {})
            del row["id"]
            assert connection.scalar(table.insert().values(row).returning(table.c.id)) == 41


def test_a_target_with_any_row_is_refused_and_left_alone(source, queue, database_url):
    with queue.database.write() as connection:
        bookmarks.move(connection, "deliveries", 5)
    before = contents(queue)

    result = copy(source, database_url)

    assert result.exit_code == 1
    assert "TARGET is not empty (it has rows in bookmarks)" in result.stderr
    assert (contents(queue), queue.unfinished()) == (before, {})


def test_a_fault_at_the_very_end_leaves_the_target_empty(source, queue, database_url, monkeypatch):
    add = JobQueue.add

    def add_then_fail(*arguments, **options):
        add(*arguments, **options)
        raise exc.OperationalError("", None, OSError("disk full"))

    monkeypatch.setattr(JobQueue, "add", add_then_fail)

    result = copy(source, database_url)

    assert result.exit_code == 1
    assert "nothing was copied: disk full" in result.stderr
    assert (any(contents(queue).values()), queue.unfinished()) == (False, {})


def test_a_wrong_source_or_target_is_named(source, tmp_path):
    assert "There is no database at" in copy(str(tmp_path / "typo.db"), f"sqlite:///{tmp_path}/new.db").stderr
    assert list(tmp_path.iterdir()) == []
    assert "TARGET must read" in copy(source, "mysql://host/db").stderr
    assert "the same database" in copy(source, str(source.database.engine.url)).stderr
