"""Check results, and the pull requests that they ran for."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    delete,
    false,
    func,
    select,
    update,
)

from bot.model.check import Check, CheckResult, Log
from bot.model.stored import StoredPull
from bot.store.database import Connection, Readable, fetch, first, insert, upsert
from bot.store.schema import Words, metadata, repository_id
from bot.store.threads import threads

results = Table(
    "check_results",
    metadata,
    repository_id(),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("sha", Text, nullable=False),
    Column("app", Text, nullable=False),
    Column("workflow", Words, nullable=False),
    Column("name", Words, nullable=False),
    Column("passed", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("completed_at", Double, nullable=False, index=True),
    Column("url", Words, nullable=False),
    Column("branch", Words),
    Column("pull", Integer),
    Column("built_merge", Boolean, nullable=False),
    Column("log", Text, nullable=False),
    Column("check_run", BigInteger),
    Column("claimed_base", Text),
    Column("base", Text),
    Column("watched", Boolean, nullable=False, server_default=false()),
    Column("timed_out", Boolean, nullable=False, server_default=false()),
    Index(None, "repository_id", "sha"),
    Index(None, "repository_id", "pull"),
    Index(None, "repository_id", "branch", "name", "completed_at"),
    Index(None, "repository_id", "passed", "completed_at"),
)

pulls = Table(
    "pulls",
    metadata,
    repository_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("author", Text, nullable=False),
    Column("from_fork", Boolean, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("head", Text, nullable=False),
    Column("base", Text, nullable=False),
    Column("base_branch", Words, nullable=False),
    Index(None, "repository_id", "head"),
    Index(None, "repository_id", "base_branch", "is_open"),
)


def add(connection: Connection, result: CheckResult) -> CheckResult:
    """A result never changes, so the one that was stored first is kept and returned."""
    connection.execute(insert(connection, results).values(vars(result)).on_conflict_do_nothing())
    return with_ids(connection, result.repository_id, [result.id])[0]


def change(connection: Connection, result: CheckResult, **values: object) -> None:
    connection.execute(update(results).filter_by(repository_id=result.repository_id, id=result.id).values(values))


def with_ids(connection: Readable, repository: int, ids: Collection[int]) -> list[CheckResult]:
    query = select(results).where(results.c.repository_id == repository, results.c.id.in_(ids))
    return fetch(connection, CheckResult, query)


def on_commit(connection: Readable, repository: int, sha: str) -> list[CheckResult]:
    query = select(results).where(results.c.repository_id == repository, results.c.sha == sha)
    return fetch(connection, CheckResult, query)


def in_merge_queue(connection: Readable, repository: int, pull: int) -> list[CheckResult]:
    query = select(results).where(results.c.repository_id == repository, results.c.pull == pull)
    return [result for result in fetch(connection, CheckResult, query) if result.queued]


def on_branch(connection: Readable, repository: int, branch: str, check: Check, since: float) -> list[CheckResult]:
    """A check's latest results there, oldest first."""
    app, workflow, name = check
    query = select(results).filter_by(repository_id=repository, branch=branch, app=app, workflow=workflow, name=name)
    latest = query.where(results.c.completed_at >= since).order_by(results.c.completed_at.desc()).limit(200)
    return fetch(connection, CheckResult, latest)[::-1]


def both_ways(
    connection: Readable, pull: StoredPull, names: Collection[str], since: float
) -> list[tuple[CheckResult, CheckResult]]:
    """A failure and a pass of one check on one commit, where neither a fork nor `pull`'s author chose the code."""
    passes = results.alias()
    others = select(pulls.c.number).where(
        pulls.c.repository_id == pull.repository_id, ~pulls.c.from_fork, pulls.c.author != pull.author
    )
    query = select(results.c.id, passes.c.id).where(
        *(
            results.c[key] == passes.c[key]
            for key in ("repository_id", "sha", "app", "workflow", "name", "built_merge")
        ),
        *((run.c.branch == pull.base_branch) | run.c.pull.in_(others) for run in (results, passes)),
        results.c.repository_id == pull.repository_id,
        results.c.name.in_(names),
        results.c.completed_at >= since,
        ~results.c.passed,
        passes.c.passed,
    )
    pairs = connection.execute(query.order_by(results.c.completed_at.desc()).limit(200)).all()
    found = {run.id: run for run in with_ids(connection, pull.repository_id, {run for pair in pairs for run in pair})}
    return [(found[failed], found[passed]) for failed, passed in pairs]


def take_older(connection: Connection, before: float, most: int) -> list[CheckResult]:
    """Deletes and returns them."""
    old = fetch(connection, CheckResult, select(results).where(results.c.completed_at < before).limit(most))
    for repository in {result.repository_id for result in old}:
        ids = [result.id for result in old if result.repository_id == repository]
        connection.execute(delete(results).where(results.c.repository_id == repository, results.c.id.in_(ids)))
    return old


def note_pull(connection: Connection, pull: StoredPull) -> None:
    upsert(connection, pulls, vars(pull))


def pulls_with_head(connection: Readable, repository: int, sha: str) -> list[StoredPull]:
    query = select(pulls).where(pulls.c.repository_id == repository, pulls.c.head == sha)
    return fetch(connection, StoredPull, query.order_by(pulls.c.number))


def is_base_branch(connection: Readable, repository: int, branch: str) -> bool:
    query = select(pulls).where(pulls.c.repository_id == repository, pulls.c.base_branch == branch).limit(1)
    return first(connection, StoredPull, query) is not None


def pulls_judged_by(connection: Readable, base: CheckResult) -> list[int]:
    """The pull requests whose verdict this result on their base branch can change."""
    built_on_it = func.coalesce(results.c.base, pulls.c.base) == base.sha
    on_head = select(results.c.id).where(
        results.c.repository_id == pulls.c.repository_id,
        (results.c.sha == pulls.c.head) | (results.c.pull == pulls.c.number),
        results.c.name == base.name,
        results.c.log.in_((Log.READ, Log.CUT)),
        # A result that is much newer than the pull request's own is hardly of a commit before its base.
        built_on_it | (results.c.completed_at > base.completed_at - 86_400),
    )
    query = (
        select(pulls.c.number)
        .join(threads, (threads.c.repository_id == pulls.c.repository_id) & (threads.c.number == pulls.c.number))
        .where(pulls.c.repository_id == base.repository_id, on_head.exists())
        .where((pulls.c.is_open & on_head.where(built_on_it).exists()) | threads.c.awaits_base)
    )
    return list(connection.scalars(query))
