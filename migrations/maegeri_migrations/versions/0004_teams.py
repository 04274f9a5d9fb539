"""Slices that help another, and the scores that they pass to each other."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    slice_id = BigInteger().with_variant(Integer, "sqlite")
    op.add_column("slices", Column("leader", slice_id))
    op.add_column("slices", Column("member", Integer))
    op.add_column("slices", Column("members", Integer))
    op.create_index("slices_by_leader", "slices", ["leader"])
    op.create_table(
        "team_scores",
        Column("leader", slice_id, ForeignKey("slices.id", ondelete="CASCADE"), nullable=False),
        Column("digest", String(64), nullable=False),
        Column("arrays", LargeBinary, nullable=False),
    )
    op.create_index("team_scores_by_digest", "team_scores", ["leader", "digest"])
