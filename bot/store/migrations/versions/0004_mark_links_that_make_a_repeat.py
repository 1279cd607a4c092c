"""Mark links that make a repeat"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("links", sa.Column("is_repeat", sa.Boolean(), server_default=sa.false(), nullable=False))
    # Nothing says which failure an older link was for, so it counts where the thread stored only one.
    links = sa.table("links", *map(sa.column, ("repository_id", "thread", "confidence", "is_repeat")))
    seen = sa.table("sightings", *map(sa.column, ("repository_id", "thread", "signature")))
    failures = sa.select(sa.func.count(seen.c.signature.distinct())).where(
        seen.c.repository_id == links.c.repository_id, seen.c.thread == links.c.thread
    )
    is_repeat = (links.c.confidence == "known") & (failures.scalar_subquery() == 1)
    op.execute(links.update().where(is_repeat).values(is_repeat=sa.true()))
