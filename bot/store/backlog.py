"""Counts and prunes the job table that DBOS keeps. Its own calls would load every row to do either."""

from __future__ import annotations

from sqlalchemy import TableClause, column, func, select, table

from bot.store.database import Connection

_UNFINISHED = ("PENDING", "ENQUEUED", "DELAYED")


def _jobs(connection: Connection) -> TableClause:
    names = ("workflow_uuid", "status", "queue_name", "queue_partition_key", "executor_id", "created_at")
    return table("workflow_status", *map(column, names), schema=None if connection.dialect.name == "sqlite" else "dbos")


def unfinished(connection: Connection) -> dict[str, int]:
    """By queue: the jobs that are waiting, running or delayed."""
    jobs = _jobs(connection)
    query = select(jobs.c.queue_name, func.count()).where(jobs.c.status.in_(_UNFINISHED)).group_by(jobs.c.queue_name)
    return {queue: count for queue, count in connection.execute(query)}  # noqa: C416


def unfinished_ids(connection: Connection) -> list[str]:
    jobs = _jobs(connection)
    return list(connection.scalars(select(jobs.c.workflow_uuid).where(jobs.c.status.in_(_UNFINISHED))))


def has(connection: Connection, job: str) -> bool:
    jobs = _jobs(connection)
    return connection.scalar(select(jobs.c.status).where(jobs.c.workflow_uuid == job)) is not None


def in_lane(connection: Connection, lane: str) -> bool:
    """Whether an unfinished job has this lane."""
    jobs = _jobs(connection)
    query = select(jobs.c.status).where(jobs.c.queue_partition_key == lane, jobs.c.status.in_(_UNFINISHED))
    return connection.scalar(query.limit(1)) is not None


def busy_workers(connection: Connection) -> list[str]:
    jobs = _jobs(connection)
    return list(connection.scalars(select(jobs.c.executor_id).distinct().where(jobs.c.status == "PENDING")))


def finished_before(connection: Connection, before: float, most: int) -> list[str]:
    jobs = _jobs(connection)
    old = (jobs.c.created_at < int(before * 1000)) & jobs.c.status.not_in(_UNFINISHED)
    return list(connection.scalars(select(jobs.c.workflow_uuid).where(old).limit(most)))
