"""Times a huge job log from webhook to comment, beside downloading and scanning it, and counts a check's requests.

Run as `python -m benchmarks.ci_log`, or with `--megabytes 50` for a short run.
"""

from __future__ import annotations

import subprocess
import time
from collections import Counter
from contextlib import closing

import click

from benchmarks.biglog import REPORTS, big_log
from benchmarks.rig import deployed, peak_megabytes, require, started
from tests.standin.server import DIRECT, GitHub
from tests.standin.world import Repo
from tests.support.reports import overflow
from tests.support.served import COMMAND, ServedBot, until

MATRIX = 50
SETTLE_SECONDS = 20  # The default.


def time_by_hand(bot: ServedBot, log: bytes) -> tuple[float, float]:
    """The download, which is thrown away, and a scan of the same log in a file."""
    bot.github.blobs["/by-hand"], file = log, bot.folder / "job.log"
    file.write_bytes(log)
    start = time.monotonic()
    with DIRECT.open(f"{bot.github.blob_url}/by-hand") as response:
        while response.read(1 << 20):
            pass
    downloaded = time.monotonic()
    subprocess.run([*COMMAND, "scan", "--json", file], stdout=subprocess.DEVNULL, check=True)
    return downloaded - start, time.monotonic() - downloaded


def time_service(bot: ServedBot, repo: Repo, log: bytes) -> float:
    pull = repo.open_pull()
    bot.settle()
    with bot.github.lock:  # The service must not ask for the log before it is swapped.
        start = time.monotonic()
        repo.logs[repo.finish_check("linux-asan", pull)] = log
    until(lambda: repo.replies(pull), 600)
    return time.monotonic() - start


def measure_log(megabytes: int) -> dict[str, bool]:
    log = b"".join(big_log(megabytes))
    with closing(GitHub()) as github, deployed(github) as bot:
        repo = started(bot).install(github.repo("acme/compiler"))
        download, scan = time_by_hand(bot, log)
        before, seconds = peak_megabytes(bot), time_service(bot, repo, log)
        growth, [reading] = peak_megabytes(bot) - before, bot.logged("read a log")
    click.echo(f"A log of {megabytes} MB with {REPORTS} reports")
    click.echo(f"  download and scan   {download + scan:5.2f} s ({download:.2f} s + {scan:.2f} s)")
    click.echo(f"  webhook to comment  {seconds:5.2f} s, {reading['failures']} failures found")
    click.echo(f"  the service grew by {growth:.0f} MB, from {before:.0f} MB")
    return {
        "a comment within the download and the scan plus 2 s": seconds <= download + scan + 2,
        "growth under 100 MB": growth < 100,
        "every report found": reading["failures"] == REPORTS,
    }


def count_requests() -> dict[str, bool]:
    """Each pull request has a repository of its own, where every check has passed on the base."""
    with closing(GitHub()) as github, deployed(github) as bot:
        bot.env["DEJACRASH_SETTLE_SECONDS"] = str(SETTLE_SECONDS)
        started(bot)
        pulls = {}
        for jobs in (1, MATRIX):
            repo = bot.install(github.repo(f"acme/matrix{jobs}"))
            for job in range(jobs):
                repo.finish_check(f"build {job}", conclusion="success")
            pulls[jobs] = repo, repo.open_pull({"lib/Bytecode/Reader.cpp": (50, 55)})
        bot.settle()
        before = len(github.requests)
        for jobs, (repo, pull) in pulls.items():
            for job in range(jobs):
                repo.finish_check(f"build {job}", pull, overflow())
        bot.settle(SETTLE_SECONDS + 120)
    for jobs, (repo, _) in pulls.items():
        spent = [(verb, path) for _, verb, path in github.requests[before:] if f"/{repo.name}/" in path]
        kinds = Counter(
            "writes" if verb != "GET" else "logs" if path.endswith("/logs") else "reads" for verb, path in spent
        )
        click.echo(
            f"{jobs:>2} failing job{'s' if jobs > 1 else ' '} {len(spent):3} requests: "
            f"{kinds['logs']} for logs, which no bot can spare, {kinds['reads']} other reads, {kinds['writes']} writes"
        )
    return {"one reply for each pull request": all(len(repo.replies(pull)) == 1 for repo, pull in pulls.values())}


@click.command()
@click.option("--megabytes", default=500, type=click.IntRange(1, 5000))
def main(megabytes: int) -> None:
    require(measure_log(megabytes) | count_requests())


if __name__ == "__main__":
    main()
