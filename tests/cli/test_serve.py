"""What `dejacrash serve` says when the service cannot connect."""

import pytest
from click.testing import CliRunner
from sqlalchemy.exc import OperationalError

from bot import logs
from bot.runners.cli.main import main
from bot.runners.server.app import Service
from tests.support.served import ServedBot


@pytest.fixture
def serve_meeting(github, tmp_path, monkeypatch):
    def serve(fault):
        def connect(*_):
            raise fault

        monkeypatch.setattr(Service, "connect", connect)
        monkeypatch.setattr(logs, "configure", lambda: None)
        return CliRunner().invoke(main, ["serve"], env=ServedBot(github, tmp_path, f"sqlite:///{tmp_path}/a.db").env)

    return serve


def test_a_database_that_drops_during_the_start_ends_in_one_sentence(serve_meeting):
    result = serve_meeting(OperationalError("SELECT 1", None, Exception("connection lost")))
    assert result.stderr == "Error: Cannot use the database at DATABASE_URL: connection lost.\n"


def test_only_a_failure_to_listen_is_blamed_on_the_port(serve_meeting):
    result = serve_meeting(PermissionError(13, "Permission denied"))
    assert (result.exit_code, "PORT" in result.stderr) == (1, False)
