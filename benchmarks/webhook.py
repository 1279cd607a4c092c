"""Measures how fast deliveries are answered, beside a bare aiohttp handler that only checks the signature.

Run as `python -m benchmarks.webhook`, or with `--seconds 0.2 --database sqlite` for a short run.
"""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, closing
from operator import sub
from pathlib import Path
from statistics import median, quantiles
from subprocess import Popen

import click

from benchmarks.rig import baseline, databases_option, deployed, function_name, require, started
from benchmarks.rig.load import CONNECTIONS, Answers, flood, signed
from bot.runners.server.jobs.queue import JobQueue
from bot.store.database import Database
from tests.standin.server import GitHub
from tests.standin.world import Json, Repo
from tests.support.reports import bare, overflow
from tests.support.served import ServedBot, until

ROUNDS = 9  # Many short ones, since the speed of a shared machine drifts within seconds.
IDLE_ISSUES = 10
IDLE_SECONDS = 20
BURST_ISSUES = 100
INSTALLATIONS = 4


def at_full_size(payload: Json) -> Json:
    """The stand-in's payloads are brief. GitHub's have some 10 kB, mostly addresses."""
    addresses = {f"part{number}_url": f"{payload['repository']['url']}/part{number}" for number in range(110)}
    return {**payload, "repository": {**payload["repository"], **addresses}}


def open_issues(repos: list[Repo], bugs: range) -> list[tuple[Repo, int]]:
    placed = ((repos[bug % len(repos)], bug) for bug in bugs)
    return [(repo, repo.open_issue(bare(overflow(function_name(bug))))) for repo, bug in placed]


def time_idle_reply(bot: ServedBot, repo: Repo, bug: int) -> float:
    time.sleep(0.5)  # Until the polls that follow a commit are over.
    start = time.monotonic()
    [(_, number)] = open_issues([repo], range(bug, bug + 1))
    bot.settle()
    return next(at for at, *it in bot.github.requests if it == ["POST", _comments(repo, number)]) - start


def idle_shares(*bots: ServedBot) -> list[float]:
    """For each, the share of a core that its busiest process uses while nothing happens."""
    time.sleep(60)  # DBOS polls faster in its first minute.
    before = [list(map(_cpu_seconds, bot.processes)) for bot in bots]
    time.sleep(IDLE_SECONDS)
    after = [list(map(_cpu_seconds, bot.processes)) for bot in bots]
    return [max(map(sub, new, old)) / IDLE_SECONDS for new, old in zip(after, before, strict=True)]


def time_burst(repos: list[Repo]) -> float:
    """Replies a second."""
    start = time.monotonic()
    issues = open_issues(repos, range(1000, 1000 + BURST_ISSUES))
    for repo, number in issues:
        until(lambda: repo.replies(number))  # noqa: B023
    return len(issues) / (time.monotonic() - start)


def deliveries_of(github: GitHub, repos: list[Repo]) -> tuple[list[bytes], list[bytes]]:
    """Requests that cannot matter, and requests that make work. These are made but not delivered."""
    made: list[Json] = []
    github.deliver = lambda _, payload: made.append(at_full_size(payload))
    repos[0].finish_check("build")
    open_issues(repos, range(2000, 4000))
    del github.deliver
    # Of what the App subscribes to, the commonest event says only that a check has started.
    return [signed("check_run", made[0] | {"action": "created"})], [signed("issues", it) for it in made[1:]]


def count_missing(bot: ServedBot, answers: list[Answers]) -> int:
    """Of the deliveries that were answered, those that `kill -9` leaves out of the database."""
    bot.kill()
    database = Database.at(bot.env["DATABASE_URL"])
    jobs = JobQueue(database)
    missing = sum(not jobs.has(delivery) for it in answers for delivery in it.seconds)
    database.close()
    return missing


def measure(database: str, seconds: float) -> dict[str, bool]:
    with closing(GitHub()) as github, ExitStack() as stack:
        plain = stack.enter_context(baseline(github, "bare")).start()
        alone = stack.enter_context(deployed(github, database))
        alone.spawn("serve", "--no-worker")
        bot = started(stack.enter_context(deployed(github, database)))
        alone.ready()
        repos = [bot.install(github.repo(f"owner{number}/compiler")) for number in range(INSTALLATIONS)]
        resting, bare_resting = idle_shares(bot, plain)
        idle = [time_idle_reply(bot, repos[0], bug) for bug in range(IDLE_ISSUES)]
        replies = time_burst(repos)
        bot.settle()
        irrelevant, relevant = deliveries_of(github, repos)
        floor, dropped, stored = [], [], []
        for _ in range(ROUNDS):  # Interleaved, they meet the same noise.
            floor.append(flood(_port(plain), irrelevant, 200, seconds))
            dropped.append(flood(_port(bot), irrelevant, 200, seconds))
            stored.append(flood(_port(alone), relevant, 202, seconds))
        busy = [flood(_port(bot), relevant, 202, seconds) for _ in range(ROUNDS)]
        pending, missing = bot.pending(), count_missing(bot, busy) + count_missing(alone, stored)

    click.echo(f"{database}, {CONNECTIONS} connections, {len(irrelevant[0]) / 1000:.0f} kB a delivery")
    rows = {"bare handler": floor, "irrelevant": dropped, "stored, no worker": stored, "stored, workers busy": busy}
    for name, answers in rows.items():
        share, tail = _rate(answers) / _rate(floor), _tail(answers) * 1000
        click.echo(f"  {name:<22}{_rate(answers):7,.0f} a second  {share:.3f} of bare  99th percentile {tail:4.0f} ms")
    answered = sum(len(it.seconds) for it in (*stored, *busy))
    click.echo(f"  answered, then missing after kill -9: {missing} of {answered:,}")
    click.echo(f"  idle, share of a core: {resting:.1%}, and {bare_resting:.1%} for the bare handler")
    click.echo(f"  idle, webhook to comment: median {median(idle):.2f} s, worst of {len(idle)} {max(idle):.2f} s")
    click.echo(f"  a burst of {BURST_ISSUES} crash reports: {replies:.0f} replies a second")
    return {
        f"irrelevant events at half the bare rate on {database}": _rate(dropped) >= _rate(floor) / 2,
        f"stored events at a twentieth of it on {database}": _rate(stored) >= _rate(floor) / 20,
        f"a 99th percentile under 1 s with busy workers on {database}": _tail(busy) < 1 and bool(pending),
        f"no answered delivery missing on {database}": not missing,
        f"an idle process at 2% of a core on {database}": resting <= 0.02,
        f"an idle reply within 1 s on {database}": max(idle) < 1,
    }


def _comments(repo: Repo, number: int) -> str:
    return f"/repos/{repo.name}/issues/{number}/comments"


def _cpu_seconds(process: Popen[bytes]) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _port(bot: ServedBot) -> int:
    return int(bot.env["PORT"])


def _rate(rounds: list[Answers]) -> float:
    return median(it.per_second for it in rounds)


def _tail(rounds: list[Answers]) -> float:
    return quantiles([seconds for it in rounds for seconds in it.seconds.values()], n=100)[-1]


@click.command()
@click.option("--seconds", default=0.7, type=click.FloatRange(0.1, 30), help="The length of each round.")
@databases_option
def main(seconds: float, databases: tuple[str, ...]) -> None:
    require({target: is_met for database in databases for target, is_met in measure(database, seconds).items()})


if __name__ == "__main__":
    main()
