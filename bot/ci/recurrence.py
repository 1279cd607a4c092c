"""How often one failure comes back in CI. All results are given oldest first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from bot.model.check import CheckResult, in_commit_order


def first_of_each_run(showing: Sequence[CheckResult]) -> list[CheckResult]:
    """A pull request counts once. So do the jobs of a workflow's run, and a job that runs again begins a new run."""
    attempts, runs = Counter[object](), dict[object, CheckResult]()
    for result in showing:
        attempts[attempt := (result.sha, result.check)] += 1
        runs.setdefault(result.pull or (result.sha, result.app, result.workflow, attempts[attempt]), result)
    return list(runs.values())


def is_flaky(results: Sequence[CheckResult], showing: Collection[int]) -> bool:
    """`showing` are the ids of those that show the failure. The others passed.

    One pull request proves nothing, since its own change may be what comes and goes.
    """
    on_branch, on_commit = defaultdict(list), defaultdict(set)
    for result in in_commit_order(results):
        on_commit[result.pull, result.sha, result.series].add(result.id in showing)
        if result.branch and not result.pull:
            on_branch[result.branch, result.check].append(result.id in showing)
    both_ways = {pull for (pull, _, _), outcomes in on_commit.items() if len(outcomes) == 2}
    came_back = any(sum(shows for shows, _ in groupby(outcomes)) > 1 for outcomes in on_branch.values())
    return came_back or None in both_ways or len(both_ways) > 1
