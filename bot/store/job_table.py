"""Fills, counts and prunes the job table that DBOS keeps, where its own calls would go row by row.

The table holds a week of finished jobs. Its indexes on the status are partial, and a query is served by one only if it
spells out that index's condition, with no parameter.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from sqlalchemy import Column, MetaData, Subquery, Table, Text, func, select, text, union_all, update

from bot.store.database import Connection, insert

_RUNNING = text("status = 'PENDING'")
_IN_FLIGHT = text("status IN ('ENQUEUED', 'PENDING')")
_DELAYED = text("status = 'DELAYED'")
_FAILED = text("status IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED')")
_COLUMNS = {
    "workflow_status": (
        *("status", "name", "application_name", "application_version", "serialization", "recovery_attempts"),
        *("queue_name", "queue_partition_key", "executor_id", "created_at", "updated_at", "delay_until_epoch_ms"),
    ),
    "workflow_input": ("inputs",),
}


@cache
def _table(dialect: str, name: str) -> Table:
    key, schema = Column("workflow_uuid", Text, primary_key=True), None if dialect == "sqlite" else "dbos"
    return Table(name, MetaData(), key, *map(Column, _COLUMNS[name]), schema=schema)


def _jobs(connection: Connection) -> Table:
    return _table(connection.dialect.name, "workflow_status")


def _unfinished(connection: Connection) -> Subquery:
    """The jobs that are waiting, running or delayed."""
    jobs = select(_jobs(connection))
    return union_all(jobs.where(_IN_FLIGHT), jobs.where(_DELAYED)).subquery()


def add_all(connection: Connection, rows: Sequence[Mapping[str, object]]) -> None:
    """Each row has a job's columns of both tables. A key that is taken is passed over."""
    for name in _COLUMNS:
        table = _table(connection.dialect.name, name)
        values = [{column: value for column, value in row.items() if column in table.c} for row in rows]
        # With RETURNING, SQLAlchemy sends the rows as one statement.
        connection.execute(insert(connection, table).on_conflict_do_nothing().returning(table.c.workflow_uuid), values)


def unfinished(connection: Connection) -> dict[str, int]:
    """How many, by queue."""
    jobs = _unfinished(connection)
    query = select(jobs.c.queue_name, func.count()).group_by(jobs.c.queue_name)
    return {queue: count for queue, count in connection.execute(query)}  # noqa: C416


def unfinished_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_unfinished(connection).c.workflow_uuid)))


def due_since(connection: Connection) -> dict[str, float]:
    """By queue: when the job that has waited longest for a worker became due."""
    jobs = _jobs(connection)
    due = func.min(func.coalesce(jobs.c.delay_until_epoch_ms, jobs.c.created_at))
    query = select(jobs.c.queue_name, due).where(_IN_FLIGHT, jobs.c.status == "ENQUEUED").group_by(jobs.c.queue_name)
    return {queue: milliseconds / 1000 for queue, milliseconds in connection.execute(query)}


def has(connection: Connection, job: str) -> bool:
    jobs = _jobs(connection)
    return connection.scalar(select(jobs.c.status).where(jobs.c.workflow_uuid == job)) is not None


def in_lane(connection: Connection, lane: str) -> bool:
    """Whether an unfinished job has this lane."""
    jobs = _unfinished(connection)
    return connection.scalar(select(jobs.c.status).where(jobs.c.queue_partition_key == lane).limit(1)) is not None


def busy_workers(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_jobs(connection).c.executor_id).distinct().where(_RUNNING)))


def take_abandoned(connection: Connection) -> list[str]:
    """The jobs that DBOS has given up on. Each is returned once, and its key stays taken."""
    jobs = _jobs(connection)
    statement = update(jobs).where(_FAILED, jobs.c.status != "CANCELLED").values(status="CANCELLED")
    return list(connection.scalars(statement.returning(jobs.c.workflow_uuid)))


def finished_before(connection: Connection, before: float, most: int) -> list[str]:
    jobs = _jobs(connection)
    old = (jobs.c.created_at < int(before * 1000)) & jobs.c.status.in_(("SUCCESS", "CANCELLED"))
    return list(connection.scalars(select(jobs.c.workflow_uuid).where(old).limit(most)))
