"""Puts stored jobs into states that would take a week, or a dozen crashes, to reach."""

from sqlalchemy import column, table, update


def change_job(database, key, **values):
    jobs = _jobs(database, *values)
    with database.write() as connection:
        assert connection.execute(update(jobs).where(jobs.c.workflow_uuid == key).values(values)).rowcount == 1


def _jobs(database, *columns):
    schema = "dbos" if database.is_shared else None
    return table("workflow_status", *map(column, ("workflow_uuid", *columns)), schema=schema)
