"""A write is sent once, and every fault becomes the error that says what to do about it."""

import pytest

from bot.github.api import Api, Connections
from bot.github.app import App
from bot.github.download import download
from bot.github.errors import NotFoundError, RateLimitError, RefusedError, UnavailableError
from tests.standin.server import PEM, Fault
from tests.standin.world import APP_ID

COMMENTS = "/repos/acme/compiler/issues/101/comments"


@pytest.fixture
def api(github):
    repo = github.install(github.repo("acme/compiler"))
    repo.open_issue("Hello")
    return App(github.url, str(APP_ID), PEM).installed(repo.installation)


def test_write_is_not_repeated_after_a_502(github, api):
    github.faults.append(Fault("POST", "/comments$", after=True))
    with pytest.raises(UnavailableError):
        api.request("POST", COMMENTS, body={"body": "Hi"})
    assert len(github.writes()) == 1


def test_token_is_kept_until_it_is_revoked(github, api):
    api.request("GET", COMMENTS)
    api.request("GET", COMMENTS)
    assert len(github.tokens) == 1
    github.tokens.clear()
    assert api.request("GET", COMMENTS).data == [] and len(github.tokens) == 1


@pytest.mark.parametrize(
    ("status", "headers", "message", "seconds"),
    [
        (403, {"Retry-After": "12"}, "Slow down", 12),
        (429, {}, "Slow down", 60),
        (403, {}, "You have exceeded a secondary rate limit.", 60),
        (403, {"X-RateLimit-Remaining": "0"}, "API rate limit exceeded", 3600),
    ],
)
def test_rate_limit_says_how_long_to_wait(github, api, status, headers, message, seconds):
    github.faults.append(Fault("GET", "/comments$", status, headers=headers, message=message))
    with pytest.raises(RateLimitError) as limit:
        api.request("GET", COMMENTS)
    assert limit.value.seconds == pytest.approx(seconds, rel=0.02)


@pytest.mark.parametrize(
    ("status", "message", "remedy"),
    [
        (403, "Unable to create comment because issue is locked.", "Unlock"),
        (403, "Repository was archived so is read-only.", "Unarchive"),
        (403, "Resource not accessible by integration", "needs issues=write"),
        (410, "This issue was deleted", "deleted"),
        (307, "Moved", "deleted"),
    ],
)
def test_refusal_names_its_remedy(github, api, status, message, remedy):
    headers = {"X-Accepted-GitHub-Permissions": "issues=write"}
    github.faults.append(Fault("POST", "/comments$", status, message=message, headers=headers))
    with pytest.raises(RefusedError, match=remedy):
        api.request("POST", COMMENTS, body={"body": "Hi"})


def test_unchanged_answer_is_revalidated_and_a_changed_one_is_seen(github, api):
    assert api.request("GET", COMMENTS).data == api.request("GET", COMMENTS).data == []
    assert github.statuses[-1] == 304
    github.repos["acme/compiler"].comment(101, "New")
    assert len(api.request("GET", COMMENTS).data) == 1


def test_item_behind_a_full_page_is_seen(github, api):
    repo = github.repos["acme/compiler"]
    for _ in range(100):
        repo.add_comment(101, "Me too", "stranger")
    assert len(list(api.pages(COMMENTS))) == 100
    repo.add_comment(101, "Me too", "stranger")
    assert len(list(api.pages(COMMENTS))) == 101 and 304 not in github.statuses


def test_server_that_is_gone_is_an_outage(github):
    github.close()
    with pytest.raises(UnavailableError):
        Api(Connections(github.url)).request("GET", "/users/nobody")


def test_signed_address_gets_into_no_error(github):
    with pytest.raises(NotFoundError) as missing:
        list(download(f"{github.blob_url}/log.txt?sig=SIGNED"))
    github.close()
    with pytest.raises(UnavailableError) as broken:
        list(download(f"{github.blob_url}/log.txt?sig=SIGNED"))
    assert "SIGNED" not in f"{missing.value} {broken.value}"
