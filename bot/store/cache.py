"""A database that is only a cache. It is never migrated: one with other tables is built anew."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import URL

from bot.store.database import Database, all_tables


def layout() -> str:
    """Changes whenever the tables do."""
    tables = sorted(all_tables().tables.items())
    return repr([(name, [f"{it.name} {it.type}" for it in table.columns]) for name, table in tables])


def open_cache(file: Path) -> Database:
    is_new, database = not file.exists(), Database.at(URL.create("sqlite", database=str(file)).render_as_string())
    if is_new:
        with database.write() as connection:
            all_tables().create_all(connection)
    return database


def close_cache(database: Database, *, compact: bool) -> None:
    """Leaves one file. Unless it is compacted, its free pages still hold what was deleted."""
    if compact:
        with database.read() as connection:
            connection.exec_driver_sql("VACUUM")
    database.engine.dispose()
