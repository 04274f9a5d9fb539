"""Jobs that belong to another, as the conditions of a study do."""

from alembic import op
from sqlalchemy import Boolean, Column, ForeignKey, Integer, String, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", Column("parent", String(32)))
    op.create_index("jobs_by_parent", "jobs", ["parent", "number"])
    op.create_table(
        "children",
        Column("job_id", String(32), ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        Column("place", Integer, primary_key=True, autoincrement=False),
        Column("child", String(32)),
        Column("refusal", Text),
        Column("copied", Boolean, nullable=False),
    )
