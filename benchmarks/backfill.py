"""Reads a large tracker's history on installation, beside one a tenth of its size and beside only listing its pages.

Run as `python -m benchmarks.backfill`, or with `--issues 5000` for a short run.
"""

from __future__ import annotations

import time
from contextlib import closing
from dataclasses import dataclass

import click

from benchmarks.rig import deployed, peak_megabytes, require, started
from benchmarks.rig.archive import CRASH_EVERY, Archive, crash_of
from bot.github.api import Api, Connections
from tests.support.reports import bare
from tests.support.served import until

LISTINGS = ("issues", "issues/comments")
_DONE = "read a tracker's history"


@dataclass(frozen=True)
class Reading:
    requests: int
    seconds: float
    megabytes: float
    reply_seconds: float
    replied_meanwhile: bool
    knows_the_last: bool


def list_only(size: int) -> tuple[int, float]:
    """The requests and the seconds that no reader can do without."""
    with closing(Archive(size)) as github:
        api, start = Api(Connections(github.url)), time.monotonic()
        items = sum(1 for listing in LISTINGS for _ in api.pages(f"/repos/{github.tracker.name}/{listing}"))
        assert items == 2 * size
        return len(github.requests), time.monotonic() - start


def read(size: int) -> Reading:
    with closing(Archive(size)) as github, deployed(github) as bot:
        started(bot).settle()
        before, start, repo = len(github.requests), time.monotonic(), github.install(github.tracker)
        until(lambda: len(github.requests) > before + size // 400 + 5, 600)  # A quarter of the way through the issues.
        asked, number = time.monotonic(), repo.open_issue(bare(crash_of(CRASH_EVERY)))
        until(lambda: repo.replies(number), 600)
        reply_seconds, replied_meanwhile = time.monotonic() - asked, not bot.logged(_DONE)
        until(lambda: bot.logged(_DONE), 1200)
        requests, seconds = len(github.requests) - before, time.monotonic() - start
        last = size - size % CRASH_EVERY
        knows_the_last = bot.reply(repo, repo.open_issue(bare(crash_of(last)))).links(last)
        return Reading(requests, seconds, peak_megabytes(bot), reply_seconds, replied_meanwhile, knows_the_last)


@click.command()
@click.option("--issues", default=50_000, type=click.IntRange(2000, 500_000), help="The larger tracker.")
def main(issues: int) -> None:
    click.echo(f"Each issue has one comment, and one in {CRASH_EVERY} a crash of its own.\n")
    click.echo(f"{'':<24}{'requests':>10}{'per 100 items':>15}{'seconds':>9}{'peak MB':>9}{'a new issue waits':>19}")
    pages, seconds = list_only(issues)
    click.echo(f"{f'only listing {issues:,}':<24}{pages:>10,}{pages * 50 / issues:>15.2f}{seconds:>9.1f}")
    small, large = read(issues // 10), read(issues)
    for size, it in ((issues // 10, small), (issues, large)):
        click.echo(
            f"{f'learning {size:,}':<24}{it.requests:>10,}{it.requests * 50 / size:>15.2f}{it.seconds:>9.1f}"
            f"{it.megabytes:>9.0f}{it.reply_seconds:>17.2f} s"
        )
    require(
        {
            "about one request per hundred items": large.requests < 1.1 * pages + 30,
            "the same memory, within a tenth, for ten times the issues": large.megabytes < 1.1 * small.megabytes,
            "a new issue answered meanwhile": large.replied_meanwhile,
            "the last old crash recognised afterwards": small.knows_the_last and large.knows_the_last,
        }
    )


if __name__ == "__main__":
    main()
