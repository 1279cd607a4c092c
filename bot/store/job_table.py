"""The last two reads of DBOS's own table. `JobQueue.has` and `JobQueue.busy_lanes` replace them."""

from __future__ import annotations

from sqlalchemy import TableClause, column, select, table

from bot.store.database import Connection


def _jobs(connection: Connection) -> TableClause:
    names = ("workflow_uuid", "status", "queue_partition_key")
    return table("workflow_status", *map(column, names), schema=None if connection.dialect.name == "sqlite" else "dbos")


def has(connection: Connection, job: str) -> bool:
    jobs = _jobs(connection)
    return connection.scalar(select(jobs.c.status).where(jobs.c.workflow_uuid == job)) is not None


def in_lane(connection: Connection, lane: str) -> bool:
    jobs = _jobs(connection)
    unfinished = select(jobs.c.status).where(jobs.c.status.in_(("ENQUEUED", "PENDING", "DELAYED")))
    return connection.scalar(unfinished.where(jobs.c.queue_partition_key == lane).limit(1)) is not None
