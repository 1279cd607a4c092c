"""Copies every table from one database to another of the same schema."""

from __future__ import annotations

from sqlalchemy import Table, func, literal, select, text

from bot.store.database import Connection, all_tables

_BATCH = 1000


class NotEmptyError(Exception):
    """Names a table of the target that holds rows."""


def claim_empty(target: Connection) -> None:
    """Keeps other writers out until the transaction ends, as SQLite does by itself."""
    for table in all_tables().sorted_tables:
        if target.dialect.name == "postgresql":
            target.execute(text(f"LOCK TABLE {table.name} IN EXCLUSIVE MODE"))
        if target.scalar(select(literal(1)).select_from(table).limit(1)):
            raise NotEmptyError(table.name)


def copy_tables(source: Connection, target: Connection) -> dict[str, int]:
    """Returns how many rows each table had."""
    return {table.name: _copy(table, source, target) for table in all_tables().sorted_tables}


def _copy(table: Table, source: Connection, target: Connection) -> int:
    count = 0
    for rows in source.execute(select(table).execution_options(yield_per=_BATCH)).mappings().partitions():
        target.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    # A row that brings its own id does not move PostgreSQL's counter.
    if count and target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial))))
    return count
