"""Counts lost and doubled replies while GitHub misbehaves and processes are killed, beside a naive bot.

The seed fixes the events, their order and the kills; which request meets an error also depends on timing.
Run as `python -m benchmarks.chaos`, or with `--events 200 --kills 2` for a short run.
"""

from __future__ import annotations

import random
import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import click

from benchmarks.rig import baseline, databases_option, deployed, function_name, require
from benchmarks.rig.unreliable import UnreliableGitHub
from benchmarks.rig.workflow import WorkflowRuns
from tests.standin.server import Fault
from tests.standin.world import Repo
from tests.support.reports import bare, overflow
from tests.support.served import ServedBot, until

NAIVE = "naive bot"
INSTALLATIONS = 8
ACTION = "Action"
COLUMNS = ("events", "duplicates", "failed deliveries", "server errors", "401s", "kills")
COLUMNS += ("threads", "filed", "lost", "doubled", "stale")
_ACTION_SHARE = 1 / 25  # Of the events: each is a process.
_NIGHTLY_CRASHES = 4  # Fewer than a day's limit of issues.
_BACKLOG = 60  # People wait for a longer one to shrink, so that the kills fall among the work and not before it.
_MOST_SETTLE_SECONDS = 900  # A job that is unlucky six times waits five minutes.


class People:
    """Those who use the repositories. `expected` has the function that each thread's reply must name."""

    def __init__(self, repos: list[Repo], seed: int) -> None:
        self._repos, self._pick = repos, random.Random(seed)
        self._issues: list[tuple[Repo, int]] = []
        self.expected: dict[tuple[Repo, int], str] = {}
        self.on_main: set[tuple[Repo, str]] = set()  # Each must get one issue.

    def act(self) -> None:
        repo, function = self._pick.choice(self._repos), function_name(self._pick.randrange(500))
        deeds = ("report", "break", "edit", "chat", "nightly")
        deed = self._pick.choices(deeds, (10, 2, 4, 4, 1))[0] if self._issues else "report"
        if deed == "nightly":
            function = function_name(900 + self._pick.randrange(_NIGHTLY_CRASHES))
            repo.finish_check("nightly", log=overflow(function), event="schedule")
            self.on_main.add((repo, function))
            return
        if deed == "report":
            number = repo.open_issue(bare(overflow(function)))
            self._issues.append((repo, number))
        elif deed == "break":
            number = repo.open_pull()
            repo.finish_check("linux-asan", number, overflow(function))
        else:
            repo, number = self._pick.choice(self._issues[-30:])
            if deed == "chat":
                repo.comment(number, "I see this too.", "passer-by")
                return
            repo.edit_issue(number, bare(overflow(function)))
        self.expected[repo, number] = function

    def count_replies(self) -> Counter[str]:
        """A stale reply is there, but is not about the crash that the thread shows now."""
        tally = Counter(threads=len(self.expected))
        for (repo, number), function in self.expected.items():
            replies = repo.replies(number)
            tally["lost"] += not replies
            tally["doubled"] += len(replies) > 1
            tally["stale"] += bool(replies) and function not in replies[0]
        return tally

    def count_filed(self) -> Counter[str]:
        tally = Counter[str]()
        for repo, function in self.on_main:
            own = (issue for issue in repo.issues.values() if issue["user"]["login"] == repo.github.bot)
            filed = sum(function in issue["title"] for issue in own)
            tally += Counter(filed=filed, lost=not filed, doubled=filed > 1)
        return tally


def watched_repo(github: UnreliableGitHub, owner: int) -> Repo:
    repo = github.repo(f"owner{owner}/compiler")
    repo.configure("checks: {file_issues: [main]}")
    return repo


def run(name: str, events: int, kills: int, seed: int) -> Counter[str]:
    if name == ACTION:
        return run_action(int(events * _ACTION_SHARE), max(1, kills // 4), seed)
    with (
        closing(UnreliableGitHub(seed)) as github,
        baseline(github, "naive") if name == NAIVE else deployed(github, name) as bot,
    ):
        bot.start()
        repos = [bot.install(watched_repo(github, number)) for number in range(INSTALLATIONS)]
        github.tokens |= {f"token-of-{repo.installation}": repo.installation for repo in repos}  # For the naive bot.
        people, pick = People(repos, seed), random.Random(seed)
        github.is_failing = True
        for turn in range(1, kills + 1):
            _act_until(github, people, events * (turn - 0.2) / kills)
            _kill(github, bot, pick.randrange(len(bot.processes)), after_a_comment=turn % 2 == 0)
            _act_until(github, people, events * turn / kills)
            bot.ready()
            github.refuse_tokens(3 if turn % 5 == 1 else 0)
            _wait(lambda: (bot.pending() or 0) < _BACKLOG, 30)
        github.release(keep=0)
        _wait(lambda: bot.pending() == 0, 10)
        github.is_failing = False
        # Failed deliveries are fetched every five minutes and at each start. This spares us the five minutes.
        _restart(bot)
        bot.settle(_MOST_SETTLE_SECONDS)
        filed = Counter[str]() if name == NAIVE else people.count_filed()  # It files nothing.
        return github.tally + people.count_replies() + filed + _tracebacks(bot.log)


def run_action(events: int, kills: int, seed: int) -> Counter[str]:
    """Each kill comes just after a comment was created. A scheduled run at the end makes up for what was missed."""
    with closing(UnreliableGitHub(seed)) as github, tempfile.TemporaryDirectory() as folder:
        runs = WorkflowRuns(github, Path(folder))
        people = People([runs.install(watched_repo(github, 0))], seed)

        def kill() -> None:
            assert runs.process
            runs.process.kill()
            github.tally["kills"] += 1

        github.is_failing, runs.on_schedule = True, False
        for turn in range(1, kills + 1):
            _act_until(github, people, events * turn / kills)
            github.release(keep=0)
            github.faults.append(Fault("POST", "/comments$", after=True, then=kill))
            github.refuse_tokens(3)
            runs.settle()
        github.is_failing = False
        runs.chore("schedule")
        return github.tally + people.count_replies() + people.count_filed() + _tracebacks(runs.log)


def _tracebacks(log: Path) -> Counter[str]:
    return Counter(tracebacks=log.read_text().count("Traceback"))


def _act_until(github: UnreliableGitHub, people: People, events: float) -> None:
    while github.tally["events"] < events:
        with github.lock:
            people.act()
        github.release()


def _kill(github: UnreliableGitHub, bot: ServedBot, place: int, *, after_a_comment: bool) -> None:
    """The worst moment is when GitHub has created a comment and not yet said so."""
    commented, killed = threading.Event(), threading.Event()
    fault = Fault("POST", "/comments$", after=True, then=lambda: (commented.set(), killed.wait(10)))
    if after_a_comment:
        github.faults.append(fault)
        commented.wait(2)
    bot.replace(place)
    with github.lock:
        fault.times = 0
        github.tally["kills"] += 1
    killed.set()


def _restart(bot: ServedBot) -> None:
    starts = len(bot.logged("worker started"))
    bot.kill()
    bot.start()
    if starts:
        until(lambda: len(bot.logged("worker started")) > starts)


def _wait(condition: Callable[[], bool], seconds: float) -> None:
    with suppress(AssertionError):
        until(condition, seconds)


@click.command()
@click.option("--events", default=2000, type=click.IntRange(100, 20_000))
@click.option("--kills", default=20, type=click.IntRange(1, 200))
@click.option("--seed", default=1)
@databases_option
def main(events: int, kills: int, seed: int, databases: tuple[str, ...]) -> None:
    names = (NAIVE, *databases, ACTION)
    tallies = {}
    click.echo(" " * 10 + "".join(f"  {column}" for column in COLUMNS))
    with ProcessPoolExecutor(len(names)) as pool:  # Nothing here is timed, so they need not take turns.
        for name, tally in zip(
            names, pool.map(partial(run, events=events, kills=kills, seed=seed), names), strict=True
        ):
            tallies[name] = tally
            click.echo(f"{name:<10}" + "".join(f"  {tally[column]:>{len(column)}}" for column in COLUMNS))
    faults = ("lost", "doubled", "stale", "tracebacks")
    require(
        {f"0 {fault} on {name}": not tallies[name][fault] for name in names[1:] for fault in faults}
        | {"the run exposes the naive bot": bool(tallies[NAIVE]["lost"] and tallies[NAIVE]["doubled"])}
    )


if __name__ == "__main__":
    main()
