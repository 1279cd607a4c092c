"""Bases, watched branches and open requests"""

import time

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("check_results", sa.Column("check_run", sa.BigInteger()))
    op.add_column("check_results", sa.Column("claimed_base", sa.Text()))
    op.add_column("check_results", sa.Column("base", sa.Text()))
    op.add_column("check_results", sa.Column("watched", sa.Boolean(), server_default=sa.false(), nullable=False))
    for columns in (["repository_id", "branch", "name", "completed_at"], ["repository_id", "pull"]):
        op.create_index(f"ix_check_results_{'_'.join(columns)}", "check_results", columns)
    for flag in ("is_regression", "has_reproducer"):
        op.add_column("links", sa.Column(flag, sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("threads", sa.Column("reminded", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("threads", sa.Column("asked_at", sa.Double()))
    op.add_column("threads", sa.Column("seen_at", sa.Double()))
    # So that nothing is pruned as old on the day of the upgrade.
    op.execute(sa.table("threads", sa.column("seen_at")).update().values(seen_at=time.time()))
