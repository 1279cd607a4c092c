import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.store.database import all_tables
from bot.store.migrations import NewerDatabaseError, migrate


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_migrations_build_the_tables_that_the_code_declares(queue):
    ours = all_tables()
    options = {"include_name": lambda name, kind, _: kind != "table" or name in ours.tables}
    with queue.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), ours) == []


def test_database_of_a_newer_release_is_refused(queue):
    with queue.database.write() as connection:
        connection.exec_driver_sql("update alembic_version set version_num = '9999'")
    with pytest.raises(NewerDatabaseError, match="upgrade"):
        migrate(queue.database)
