"""Alembic's entry point. It works on the connection that the caller has opened and locked."""

from alembic import context

from bot.store.database import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    # On SQLite, DBOS keeps its tables beside ours.
    include_name=lambda name, kind, _: kind != "table" or name in all_tables().tables,
    render_as_batch=True,
)
context.run_migrations()
