"""The stand-in holds every test's requests to GitHub's own description. These show that the check can fail."""

import json

import pytest

from bot.github.api import Api, Connections
from bot.github.errors import NotFoundError
from tests.standin import description
from tests.standin.server import GitHub

pytestmark = pytest.mark.skipif(not description.ROUTES.exists(), reason="run python -m tests.standin.description")
ISSUE = 'query($number: Int!) { repository(owner: "a", name: "b") { issue(number: $number) { title } } }'


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "fault"),
    [
        ("GET", "/repos/a/b/issues/comments", {"sort": "updated", "per_page": "100"}, None, None),
        ("GET", "/repos/a/b/issues/comments", {"state": "all"}, None, "no parameter state"),
        ("GET", "/repos/a/b/issues", {"state": "any"}, None, "'any' is not one of"),
        ("GET", "/repos/a/b/issues", {"per_page": "many"}, None, "not of type 'integer'"),
        ("GET", "/search/issues", {}, None, "lacks the parameter q"),
        ("GET", "/repos/a/b/contents/src/a.c", {"ref": "main"}, None, None),
        ("PUT", "/repos/a/b/issues/1/comments", {}, None, "no such route"),
        ("POST", "/repos/a/b/issues/1/comments", {}, {"body": "Hi"}, None),
        ("POST", "/repos/a/b/issues/1/comments", {}, {}, "'body' is a required property"),
        ("PATCH", "/repos/a/b/issues/1", {}, {"body": None, "title": "Hi"}, None),
        ("PATCH", "/repos/a/b/issues/1", {}, {"reason": "duplicate"}, "no field reason"),
        ("POST", "/graphql", {}, {"query": ISSUE, "variables": {"number": 1}}, None),
        ("POST", "/graphql", {}, {"query": ISSUE, "variables": {"number": "one"}}, "$number"),
        ("POST", "/api/graphql", {}, {"query": ISSUE.replace("title", "headline")}, "field 'headline'"),
        ("POST", "/graphql", {}, {"query": "{"}, "Syntax Error"),
    ],
)
def test_request_is_held_to_the_description(method, path, query, body, fault):
    found = description.faults(method, path, query, json.dumps(body).encode())
    assert [fault in it for it in found] == ([True] if fault else []), found


def test_stand_in_fails_the_test_that_sent_such_a_request():
    github = GitHub()
    with pytest.raises(NotFoundError):
        Api(Connections(github.url)).request("GET", "/repos/a/b/crashes")
    with pytest.raises(AssertionError, match="no such route"):
        github.close()
