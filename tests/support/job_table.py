"""Puts stored jobs into states that would take a week, or a dozen crashes, to reach."""

from sqlalchemy import column, table, update


def change_job(database, key, **values):
    jobs = table("workflow_status", *map(column, ("workflow_uuid", *values)), schema=_schema(database))
    with database.write() as connection:
        assert connection.execute(update(jobs).where(jobs.c.workflow_uuid == key).values(values)).rowcount == 1


def _schema(database):
    return "dbos" if database.is_shared else None
