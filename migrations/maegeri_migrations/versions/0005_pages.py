"""A job as its sender wrote it, and the rate of a worker that fits recordings."""

from alembic import op
from sqlalchemy import JSON, Column, Double

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("documents", Column("asked", JSON(none_as_null=True)))
    op.add_column("processes", Column("frame_rate", Double, nullable=False, server_default="0"))
