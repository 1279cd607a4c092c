"""Records what this release stores, for every later one to open: `python -m tests.released.record`.

The database holds known issues, corrections, check results, a posted reply, a filed issue and a queued job of every kind.
Run it again under `python -m tests.support.postgres` for the same on PostgreSQL.
"""

import json
import os
import sqlite3
import subprocess
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from bot.runners.cli.startup import open_database
from bot.runners.server.periodic_jobs import PERIODS
from tests.standin.server import GitHub
from tests.support.inline import InlineBot
from tests.support.postgres import new_database
from tests.support.reports import assertion, bare, complete, overflow


class RecordingBot(InlineBot):
    def __init__(self, github, queue):
        super().__init__(github, queue)
        self.last_of_kind = {}

    def _keep(self, job, delay, key):
        self.last_of_kind[job.kind] = job
        super()._keep(job, delay, key)


def play(github, bot):
    repo = bot.install(github.repo("acme/compiler"))
    repo.configure("frames: {exclude: ['acme::util::*']}\nchecks: {file_issues: [main]}\ndigest: true")
    kept, duplicate = repo.open_issue(complete(assertion())), repo.open_issue(complete(overflow()))
    repo.comment(duplicate, f"/triage duplicate #{kept}")
    replied = repo.open_issue(bare(overflow("emitFooter")))
    pull = repo.open_pull()
    repo.finish_check("linux-asan", pull, overflow("resolveSymbols"))
    bot.settle()
    repo.comment(pull, "/triage known https://bugs.example/7 Use the gold linker.")
    bot.settle()
    repo.finish_check("nightly", log=overflow("verifyRegion"), event="schedule")
    bot.settle()
    for chore in PERIODS:
        bot.chore(chore)
    queued = repo.open_issue(bare(overflow(shift=2)))
    return repo, {"kept": kept, "replied": replied, "queued": queued}


def dump_postgres(url):
    lines = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url], text=True).splitlines()
    return [line for line in lines if line and not line.startswith(("--", "\\"))]


def record(folder, server):
    github, file = GitHub(), Path(tempfile.mkdtemp()) / "bot.db"
    queue = open_database(url := new_database(server) if server else f"sqlite:///{file}")
    bot = RecordingBot(github, queue)
    repo, numbers = play(github, bot)
    with queue.database.write() as connection:
        for job in bot.last_of_kind.values():
            queue.add(connection, replace(job, delivery=job.delivery or "recorded"))
    issues = [issue for issue in repo.issues.values() if "pull_request" not in issue]
    world = {"id": repo.id, "installation": repo.installation, **numbers, "issues": issues}
    text = json.dumps({**world, "comments": list(repo.comments.values())}, indent=1)
    folder.mkdir()
    (folder / "github.json").write_text(text.replace(github.url, "{api}") + "\n")
    (folder / "database.sql").write_text(
        "\n".join(dump_postgres(url) if server else sqlite3.connect(file).iterdump()) + "\n"
    )
    github.close()


if __name__ == "__main__":
    postgres = os.environ.get("TEST_POSTGRES")
    record(Path(__file__).with_name(version("dejacrash") + ("-postgresql" if postgres else "")), postgres)
