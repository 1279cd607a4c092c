import pytest

from bot.ci.recurrence import is_flaky
from bot.model.check import CheckResult


def results(story):
    """Each word is a run: F or P for its outcome, a letter for its commit, and a digit for a pull request."""
    for ident, (outcome, sha, *pull) in enumerate(story.split()):
        where = {"pull": int(pull[0])} if pull else {"branch": "main"}
        yield CheckResult(1, ident, sha, "app", "ci", "linux", outcome == "P", ident, ident, "", **where)


@pytest.mark.parametrize(
    ("story", "flaky"),
    {
        "Fa Pa": True,
        "Fa Pb Fc": True,
        "Fa1 Pa1 Fb2 Pb2": True,
        "Pa Fb Fc Pd": False,
        "Fa1 Pa1 Fb1 Pb1": False,
        "Fa1 Pb Fc2": False,
    }.items(),
)
def test_a_failure_is_flaky_where_no_change_explains_its_coming_and_going(story, flaky):
    runs = list(results(story))
    assert is_flaky(runs, {it.id for it in runs if not it.passed}) is flaky
