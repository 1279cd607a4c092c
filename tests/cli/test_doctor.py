"""`dejacrash doctor` against the stand-in."""

import time

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from bot.github.manifest import can_reach
from bot.runners.cli.main import main
from bot.runners.server.jobs.job import Job, Queue
from bot.store import bookmarks, parked
from tests.standin.routes import ROUTES, route
from tests.standin.server import PEM, SECRET, Fault
from tests.standin.world import APP_ID, GRANTS, app

WITH_MEMBERS = {"permissions": GRANTS["permissions"] | {"members": "read"}}


@pytest.fixture(autouse=True)
def healthy(github, database_url, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    github.webhook, github.receiver = "https://bot.example.com/webhook", lambda *_: 202
    github.install(github.repo("acme/compiler"))
    credentials = {"GITHUB_APP_ID": str(APP_ID), "GITHUB_PRIVATE_KEY": PEM, "GITHUB_WEBHOOK_SECRET": SECRET}
    for name, value in (credentials | {"GITHUB_API_URL": github.url, "DATABASE_URL": database_url}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def answer():
    """Replaces what the stand-in says on one route, for this test."""
    before = list(ROUTES)

    def replace(path, body):
        route(f"GET {path}")(lambda call: body)
        ROUTES.insert(0, ROUTES.pop())

    yield replace
    ROUTES[:] = before


def doctor():
    """Its output, and each fault together with its remedy."""
    result = CliRunner().invoke(main, ["doctor"], catch_exceptions=False)
    lines = [" ".join(line.split()) for line in result.stdout.replace("\n ", " ").splitlines()]
    faults = [line.removeprefix("FAULT ") for line in lines if line.startswith("FAULT")]
    assert result.exit_code == bool(faults)
    return "\n".join(lines), faults


def one_fault(*words):
    (fault,) = doctor()[1]
    assert [word for word in words if word not in fault] == [], fault


def deliver(github, status):
    github.receiver = lambda *_: status
    return github.deliver("issues", {"action": "opened"})


def test_a_sound_set_up_passes_every_check_without_a_write(github, answer):
    answer("/app", app() | WITH_MEMBERS)
    answer("/app/installations", [github.installation("acme") | WITH_MEMBERS])
    output, _ = doctor()

    subjects = ["key", "permissions", "events", "installations", "webhook", "deliveries", "database", "jobs"]
    assert [line.split()[:2] for line in output.splitlines()[:-2]] == [["ok", subject] for subject in subjects]
    assert {method for _, method, _ in github.requests} == {"GET"}


def test_another_apps_key_is_refused(monkeypatch):
    key = rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", key.decode())
    one_fault("does not accept the key", "GITHUB_APP_ID", "clock")


def test_a_key_that_is_no_key_is_a_fault(monkeypatch):
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", "app.pem")
    one_fault("GITHUB_PRIVATE_KEY_FILE")


def test_without_credentials_it_points_to_the_set_up_and_still_checks_the_database(monkeypatch):
    for name in ("GITHUB_APP_ID", "GITHUB_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET"):
        monkeypatch.delenv(name)
    one_fault("no credentials", "dejacrash serve")
    assert "ok database" in doctor()[0]


def test_a_permission_that_the_app_lacks_is_not_blamed_on_its_installations(github, answer):
    less = {"permissions": GRANTS["permissions"] | {"issues": "read"}}
    answer("/app", app() | less)
    answer("/app/installations", [github.installation("acme") | less])
    one_fault("lacks issues: write", "Permissions & events")


def test_a_missing_event_is_a_fault_and_a_needless_permission_a_note(answer):
    answer(
        "/app", app() | {"events": GRANTS["events"][1:], "permissions": GRANTS["permissions"] | {"contents": "write"}}
    )
    one_fault("does not get check_run", "Subscribe")
    assert "note permissions The App does not need contents: write." in doctor()[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"suspended_at": "2025-01-01T00:00:00Z"}, "on acme is suspended. Unsuspend it"),
        ({"permissions": GRANTS["permissions"] | {"checks": "read"}}, "has not accepted checks: write. Ask its owner"),
        ({"events": GRANTS["events"][1:], "account": None}, "has not accepted the check_run event"),
    ],
)
def test_an_installation_that_cannot_work_is_named(github, answer, change, said):
    answer("/app/installations", [github.installation("acme") | change])
    one_fault(said)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"url": None}, "no address"),
        ({"url": "https://user:hunter2@bot.example.com/?key=hunter2"}, "https://bot.example.com/ does not end in"),
        ({"content_type": "form"}, "content type is form. Set it to json"),
    ],
)
def test_a_webhook_that_cannot_work_is_named(github, answer, change, said):
    answer("/app/hook/config", {"url": github.webhook, "content_type": "json"} | change)
    one_fault(said)


@pytest.mark.parametrize(
    ("api_url", "reached"),
    [("https://api.github.com", 1), ("https://api.acme.ghe.com", 1), ("https://git.example.com/api/v3", 6)],
)
def test_only_an_enterprise_server_reaches_private_hosts(api_url, reached):
    hosts = ["bot.example.com", "localhost", "127.0.0.1", "10.0.0.8", "::1", "laptop.local"]
    assert [host for host in hosts if can_reach(api_url, host)] == hosts[:reached]


@pytest.mark.parametrize(("status", "remedy"), [(401, "GITHUB_WEBHOOK_SECRET"), (404, "/webhook"), (502, "can reach")])
def test_failed_deliveries_get_the_remedy_for_their_cause(github, status, remedy):
    github.redeliver(deliver(github, status))
    one_fault("Of the last 2, 1 failed", str(status), remedy)


def test_a_failure_that_was_made_good_is_no_fault(github, queue):
    resent, _ = deliver(github, 502), deliver(github, 502)
    deliver(github, 202)
    github.redeliver(resent)
    one_fault("1 failed")

    with queue.database.write() as connection:
        bookmarks.move(connection, "deliveries", time.time() + 10**6)

    output, faults = doctor()
    assert ("has fetched them since" in output, faults) == (True, [])


def test_one_check_that_github_fails_does_not_stop_the_others(github):
    github.faults.append(Fault("GET", "/app/installations", times=9))
    one_fault("installations Cannot be checked", "502")
    assert "ok deliveries" in doctor()[0]


def test_parked_jobs_are_a_fault(queue):
    with queue.database.write() as connection:
        parked.add(connection, {}, "it \x1b[2Jbroke", 0)
    one_fault("Parked: 1", "it �[2Jbroke", "dejacrash jobs retry")


def test_jobs_that_wait_for_a_silent_worker_are_a_fault(queue):
    with queue.database.write() as connection:
        queue.add(connection, Job("tidy", Queue.BACKGROUND, "tidy"))
    assert "note jobs Jobs are waiting" in doctor()[0]

    with queue.database.write() as connection:
        bookmarks.move(connection, "deliveries", time.time() - 3600)
    one_fault("for 60 minutes", "dejacrash worker")


@pytest.mark.parametrize(
    ("url", "said"),
    [("sqlite:///text.db", "not a database"), ("sqlite:///no/bot.db", "cannot be created"), ("mysql://", "must read")],
)
def test_an_unusable_database_is_a_fault(monkeypatch, tmp_path, url, said):
    (tmp_path / "text.db").write_text("words " * 100)
    monkeypatch.setenv("DATABASE_URL", url)
    one_fault(said, "DATABASE_URL")


def test_a_database_that_is_yet_to_be_made_is_no_fault_and_is_not_made(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "sqlite:///new.db")
    output, faults = doctor()
    assert ("There is none yet" in output, faults, (tmp_path / "new.db").exists()) == (True, [], False)


def test_an_app_that_cannot_notify_teams_works_and_is_told_so():
    output, faults = doctor()
    assert not faults
    assert "note permissions The App lacks the organisation permission members: read, so its mentions" in output


def test_an_installation_that_has_not_accepted_members_is_only_a_note(answer):
    answer("/app", app() | WITH_MEMBERS)
    output, faults = doctor()
    assert not faults
    assert "note installations The installation on acme has not accepted members: read" in output
