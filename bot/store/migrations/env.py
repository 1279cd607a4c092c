"""Alembic's entry point. It works on the connection that the caller has opened and locked."""

from alembic import context

from bot.store.database import all_tables
from bot.store.schema import Words

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    # On SQLite, DBOS keeps its tables beside ours.
    include_name=lambda name, kind, _: kind != "table" or name in all_tables().tables,
    render_as_batch=True,
    # A migration must not import our types, which later releases may change.
    render_item=lambda kind, item, _: "sa.Text()" if kind == "type" and isinstance(item, Words) else False,
)
context.run_migrations()
