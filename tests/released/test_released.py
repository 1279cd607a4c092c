"""What any release stored opens, whole, in this one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.runners.cli.startup import open_database
from tests.standin.world import now
from tests.support.reports import bare, complete, overflow
from tests.support.served import ServedBot

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))


def restore_github(github, world):
    repo = github.repo("acme/compiler")
    repo.id, repo.installation, repo.first_number = world["id"], world["installation"], 501
    github.installations["acme"], github.installed_at["acme"] = world["installation"], now()
    repo.issues = {issue["number"]: issue for issue in world["issues"]}
    repo.timelines = {number: [] for number in repo.issues}
    repo.comments = {comment["id"]: comment for comment in world["comments"]}
    return repo


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_database_jobs_and_reply_of_a_release_still_work(github, tmp_path, release):
    world = json.loads((release / "github.json").read_text().replace("{api}", github.url))
    repo, url = restore_github(github, world), f"sqlite:///{tmp_path}/bot.db"
    with closing(sqlite3.connect(tmp_path / "bot.db")) as connection:
        connection.executescript((release / "database.sql").read_text())
        # Without its id, only the marker can lead to the reply.
        connection.executescript(f"update threads set reply_id = null where number = {world['replied']}")
    assert len({job.kind for job in open_database(url).unfinished().values()}) >= 10
    with ServedBot(github, tmp_path, url).start() as bot:
        assert bot.reply(repo, world["queued"]).links(world["kept"])
        repo.edit_issue(world["replied"], complete(overflow("emitFooter")))
        assert bot.reply(repo, world["replied"]).says("the reproducer is complete")
        assert bot.reply(repo, repo.open_issue(bare(overflow("resolveSymbols", 3)))).says("Use the gold linker")
        assert not bot.logged("job failed unexpectedly")
