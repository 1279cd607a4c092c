"""Writes the migration that takes the released schema to the tables as they are declared now."""

import sys

from alembic import command
from alembic.script import ScriptDirectory

from bot.store.database import Database, all_tables
from bot.store.migrations import alembic_config, migrate

if len(sys.argv) != 2:
    sys.exit('usage: python -m bot.store.migrations "What changes"')
database = Database.in_memory()
all_tables().drop_all(database.engine)
migrate(database)
with database.write() as connection:
    config = alembic_config(connection)
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
