import socket
import subprocess
from urllib.request import Request

import pytest

from bot.settings import CREDENTIALS
from tests.standin.server import DIRECT
from tests.support.postgres import free_port
from tests.support.served import COMMAND

NO_CREDENTIALS = dict.fromkeys(CREDENTIALS, "")


def refusal(service, command, **settings):
    done = subprocess.run([*COMMAND, command], env=service.env | settings, capture_output=True, text=True, timeout=60)
    [sentence] = done.stderr.splitlines()
    assert done.returncode
    return sentence


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        ("serve", {"GITHUB_WEBHOOK_SECRET": ""}, "GITHUB_WEBHOOK_SECRET must be set too"),
        ("worker", {"DATABASE_URL": "mysql://bot@127.0.0.1/bot"}, "DATABASE_URL must read sqlite:///path"),
    ],
    ids=["missing secret", "unknown database"],
)
def test_bad_setting_ends_in_one_sentence(service, command, settings, words):
    assert words in refusal(service, command, **settings)


def test_database_that_is_down_ends_in_one_sentence_without_its_password(service):
    sentence = refusal(service, "serve", DATABASE_URL=f"postgres://bot:hush-hush@127.0.0.1:{free_port()}/bot")
    assert "Cannot use the database at DATABASE_URL" in sentence
    assert "hush" not in sentence


def test_port_that_is_taken_ends_in_one_sentence(service):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "Set HOST or PORT" in refusal(service, "serve", PORT=str(other.getsockname()[1]), **NO_CREDENTIALS)


def test_without_credentials_the_server_runs_and_webhooks_get_503(github, service):
    service.env |= NO_CREDENTIALS
    service.spawn("serve")
    assert service.ready().pending() == 0
    assert github.post("ping", b"{}") == 503


def test_worker_alone_serves_its_own_metrics_when_given_a_port(github, service):
    service.env["DEJACRASH_METRICS_TOKEN"] = "for-the-scraper"
    worker = service.spawn("worker", "--port", service.env["PORT"])
    service.ready().settle()
    with DIRECT.open(Request(f"{service.url}/metrics", headers={"Authorization": "Bearer for-the-scraper"})) as answer:
        assert b'dejacrash_jobs_total{kind="tidy",outcome="done"} 1.0' in answer.read()
    assert github.post("ping", b"{}") == 404
    worker.terminate()
    assert (worker.wait(60), len(service.logged("worker stopped"))) == (0, 1)
