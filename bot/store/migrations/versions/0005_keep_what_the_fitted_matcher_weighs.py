"""Keep what the fitted matcher weighs"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("issues", sa.Column("closed_at", sa.Double()))
    op.add_column("issues", sa.Column("labels", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("issues", sa.Column("closer", sa.JSON(none_as_null=True)))
    op.add_column("sightings", sa.Column("description", sa.JSON(none_as_null=True)))
    op.add_column("links", sa.Column("score", sa.Double()))
    op.add_column("links", sa.Column("model", sa.Text()))
    op.drop_column("postings", "context")
