"""Mark checks that ran out of time"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("check_results", sa.Column("timed_out", sa.Boolean(), server_default=sa.false(), nullable=False))
