"""Records what this release stores, for every later one to open: `python -m tests.released.record`.

The database holds known issues, lessons, a check result, a posted reply and a queued job of every kind.
"""

import json
import sqlite3
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from bot.runners.cli.startup import open_database
from bot.runners.server.periodic_jobs import PERIODS
from tests.standin.server import GitHub
from tests.support.inline import InlineBot
from tests.support.reports import assertion, bare, complete, overflow


class RecordingBot(InlineBot):
    def __init__(self, github, queue):
        super().__init__(github, queue)
        self.last_of_kind = {}

    def add(self, connection, job, **options):
        self.last_of_kind[job.kind] = job
        super().add(connection, job, **options)


def play(github, bot):
    repo = bot.install(github.repo("acme/compiler"))
    repo.configure("frames: {exclude: ['acme::util::*']}")
    kept, duplicate = repo.open_issue(complete(assertion())), repo.open_issue(complete(overflow()))
    repo.comment(duplicate, f"/triage duplicate #{kept}")
    replied = repo.open_issue(bare(overflow("emitFooter")))
    pull = repo.open_pull()
    repo.finish_check("linux-asan", pull, overflow("resolveSymbols"))
    bot.settle()
    repo.comment(pull, "/triage known https://bugs.example/7 Use the gold linker.")
    bot.settle()
    for chore in PERIODS:
        bot.chore(chore)
    queued = repo.open_issue(bare(overflow(shift=2)))
    return repo, {"kept": kept, "replied": replied, "queued": queued}


def record(folder):
    github, file = GitHub(), Path(tempfile.mkdtemp()) / "bot.db"
    queue = open_database(f"sqlite:///{file}")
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
    (folder / "database.sql").write_text("\n".join(sqlite3.connect(file).iterdump()) + "\n")
    github.close()


if __name__ == "__main__":
    record(Path(__file__).with_name(version("dejacrash")))
