"""A write is sent once, and every fault becomes the error that says what to do about it."""

from unittest.mock import Mock

import pytest

from bot.github.api import Api, Connections, FixedToken
from bot.github.app import App
from bot.github.download import download
from bot.github.errors import NotFoundError, RateLimitError, RefusedError, TooLargeError, UnavailableError
from bot.github.tracker import Tracker, search_issues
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
    github.faults.append(Fault("POST", "/comments$", status, times=2, message=message, headers=headers))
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


@pytest.mark.parametrize(
    "error", [{"resource": "IssueComment", "code": "abuse"}, {"code": "custom", "message": "was submitted too quickly"}]
)
def test_throttling_as_422_is_a_rate_limit_and_any_other_422_a_refusal(github, api, error):
    github.faults += [Fault("POST", "/comments$", 422, body={"errors": [it]}) for it in (error, {"code": "invalid"})]
    for expected in (RateLimitError, RefusedError):
        with pytest.raises(expected):
            api.request("POST", COMMENTS, body={"body": "Hi"})


@pytest.mark.parametrize(("method", "route"), [("GET", "/comments$"), ("POST", "/access_tokens$")])
def test_401_to_a_new_token_or_to_the_request_for_one_is_an_outage(github, api, method, route):
    github.faults.append(Fault(method, route, 401, times=2, message="Bad credentials"))
    with pytest.raises(UnavailableError, match="doctor"):
        api.request("GET", COMMENTS)
    assert api.request("GET", COMMENTS).data == []


def test_new_token_is_given_time_to_spread(github, api):
    github.faults.append(Fault("GET", "/comments$", 401, times=10))
    for _ in range(5):
        with pytest.raises(UnavailableError):
            api.request("GET", COMMENTS)
    assert len(github.tokens) == 2


def test_401_to_a_persons_token_is_final(github, api):
    with pytest.raises(RefusedError):
        Api(api.connections, FixedToken("revoked")).request("GET", COMMENTS)


def test_403_for_a_permission_that_was_just_accepted_gets_a_fresh_token(github, api):
    github.faults.append(Fault("POST", "/comments$", 403, message="Resource not accessible by integration"))
    assert api.request("POST", COMMENTS, body={"body": "Hi"}).status == 201
    assert len(github.tokens) == 2


@pytest.mark.parametrize("heavy", [range(10), range(130, 140), range(220, 230)])
def test_page_that_github_cannot_build_is_read_in_smaller_ones(github, api, heavy):
    repo = github.repos["acme/compiler"]
    for number in range(230):
        repo.add_comment(101, str(number), "stranger")
    github.too_slow = lambda page: sum(int(comment["body"]) in heavy for comment in page) > 5
    assert [int(comment.body) for comment in Tracker(api, repo.id).comments(101)] == list(range(230))
    assert 502 in github.statuses


def test_history_of_comments_is_read_in_smaller_pages_too(github, api):
    repo = github.repos["acme/compiler"]
    for number in range(60):
        repo.add_comment(101, str(number), "stranger")
    github.too_slow = lambda page: len(page) > 25
    pages = [Tracker(api, repo.id).changes("issues/comments", 0, None)]
    while pages[-1].next_page:
        pages.append(Tracker(api, repo.id).changes("issues/comments", 0, pages[-1].next_page))
    assert [int(comment["body"]) for page in pages for comment in page.data] == list(range(60))


def test_item_behind_a_full_small_page_is_seen(github, api):
    repo = github.repos["acme/compiler"]
    for count in (1, 2):
        repo.add_comment(101, "Me too", "stranger")
        assert len(list(api.pages(COMMENTS, {"per_page": 1}))) == count


@pytest.mark.parametrize(("failing", "error"), [("/files$|/compare/", TooLargeError), ("^/repos/", UnavailableError)])
def test_diff_that_is_too_large_is_told_from_an_outage(github, api, failing, error):
    repo = github.repos["acme/compiler"]
    tracker, pull = Tracker(api, repo.id), repo.open_pull()
    github.faults.append(Fault("GET", failing, times=100))
    with pytest.raises(error):
        tracker.changed_files(pull)
    with pytest.raises(error):
        tracker.ancestry("main", "topic")


def test_search_asks_for_the_syntax_that_has_parentheses(github, api, monkeypatch):
    sent, send = [], api.connections.send
    monkeypatch.setattr(api.connections, "send", lambda *request: sent.append(request[2]) or send(*request))
    search_issues(api, "repo:acme/compiler is:issue (a OR b)", 5)
    assert sent[-1]["advanced_search"] == "true"


VIEWER = "query { viewer { login } }"


@pytest.mark.parametrize(("rest", "graphql"), [("", "/graphql"), ("/api/v3", "/api/graphql")])
def test_graphql_goes_to_the_instances_own_address_and_is_paced_as_a_read(github, rest, graphql):
    limits = Mock()
    github.faults.append(Fault("POST", f"^{graphql}$", 200, body={"data": {"viewer": {"login": "ada"}}}))
    assert Api(Connections(github.url + rest), limits=limits).graphql(VIEWER, {}) == {"viewer": {"login": "ada"}}
    limits.admit.assert_called_once_with(write=False)


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        ({"type": "NOT_FOUND"}, NotFoundError),
        ({"type": "FORBIDDEN"}, RefusedError),
        ({"type": "RATE_LIMITED"}, RateLimitError),
        ({"extensions": {"code": "undefinedField"}}, RefusedError),
        ({"message": "Something went wrong while executing your query."}, UnavailableError),
    ],
)
def test_error_in_a_graphql_answer_is_raised_though_it_has_data(github, api, error, raised):
    github.faults.append(Fault("POST", "/graphql$", 200, body={"data": {"viewer": None}, "errors": [error]}))
    with pytest.raises(raised):
        api.graphql(VIEWER, {})
