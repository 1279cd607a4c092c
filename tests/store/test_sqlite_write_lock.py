import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy.exc import IntegrityError, OperationalError

from bot.store import sqlite_write_lock
from bot.store.database import Database

INSERT = "INSERT INTO numbers VALUES (1)"


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_write_lock, "WAIT_SECONDS", 0.01)
    opened = Database.at(f"sqlite:///{tmp_path}/turns.db")
    with opened.write() as connection:
        connection.exec_driver_sql("CREATE TABLE numbers (number INTEGER PRIMARY KEY)")
    yield opened
    opened.engine.dispose()


def test_writer_keeps_other_writers_waiting_but_no_reader(database):
    with database.write(), database.read() as other:
        assert other.exec_driver_sql("SELECT count(*) FROM numbers").scalar() == 0
        with pytest.raises(OperationalError, match="locked"):
            other.exec_driver_sql(INSERT)


@pytest.mark.parametrize("transaction", [Database.write, Database.write_to_disk])
def test_transaction_that_fails_gives_up_the_lock_and_its_changes(database, transaction):
    with pytest.raises(IntegrityError), transaction(database) as connection:
        connection.exec_driver_sql(INSERT)
        connection.exec_driver_sql(INSERT)
    with transaction(database) as connection:
        connection.exec_driver_sql(INSERT)
    with closing(sqlite3.connect(database.engine.url.database)) as other:
        assert other.execute("SELECT * FROM numbers").fetchall() == [(1,)]


def test_write_outside_a_transaction_gives_up_the_lock_at_once(database):
    with database.read() as first:
        first.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(INSERT)
        with database.write() as second:
            assert second.exec_driver_sql("DELETE FROM numbers").rowcount == 1


def test_only_a_write_to_disk_waits_for_the_disk(database):
    with database.write_to_disk() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL
    with database.write() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 1  # NORMAL


def test_write_to_disk_goes_ahead_of_the_line(database):
    with database.read() as waiting, waiting.connection.driver_connection.line:
        with database.write_to_disk() as connection:
            connection.exec_driver_sql(INSERT)
        with pytest.raises(OperationalError, match="locked"), database.write():
            pass


def test_new_file_that_another_process_is_setting_up_is_waited_for(tmp_path):
    with closing(sqlite3.connect(tmp_path / "new.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.1, other.commit).start()
        database = Database.at(f"sqlite:///{tmp_path}/new.db")
        with database.read() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        database.engine.dispose()
