"""Starting the real command takes seconds, so the tests that leave it running share one."""

import itertools
import os
from contextlib import closing

import pytest

from tests.standin.server import GitHub
from tests.support.postgres import new_database
from tests.support.served import ServedBot

_owners = (f"owner{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """It starts on an empty database. On PostgreSQL, three processes migrate that at once."""
    folder, server = tmp_path_factory.mktemp("running"), os.environ.get("TEST_POSTGRES")
    database = new_database(server) if server else f"sqlite:///{folder}/bot.db"
    with closing(GitHub()) as github, ServedBot(github, folder, database, workers=2 if server else 0) as bot:
        bot.env["DEJACRASH_METRICS_TOKEN"] = "for-the-scraper"
        yield bot.start()
        assert not github.leaked, "a GitHub token was sent to the log storage host"
        assert "Traceback" not in bot.log.read_text()


@pytest.fixture
def private_repo(running):
    return running.install(running.github.repo(f"{next(_owners)}/hidden-compiler", private=True))
