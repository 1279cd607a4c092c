"""Brings a database to the current schema. To change the schema, see CONTRIBUTING.md."""

from __future__ import annotations

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.store.database import Connection, Database
from bot.store.locks import hold_for_transaction


class NewerDatabaseError(Exception):
    pass


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """Safe when several processes start at once."""
    with database.write() as connection:
        hold_for_transaction(connection, "migrate")
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise NewerDatabaseError(f"a newer dejacrash has written to it, so upgrade this one ({error})") from None
