"""People, what they own, and large contents that are stored once.

All that was stored before belongs to the lab. An upload had no date, so it gets that of the upgrade.
"""

import hashlib
import time

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    LargeBinary,
    String,
    Text,
    column,
    false,
    insert,
    select,
    table,
    update,
)

revision = "0002"
down_revision = "0001"

_CONTENTS = table("contents", column("digest"), column("size"), column("content", LargeBinary))


def upgrade() -> None:
    _add_people()
    op.add_column("slices", Column("claimed_at", Double))
    op.add_column("slices", Column("compiling", Boolean, nullable=False, server_default=false()))
    op.create_table(
        "contents",
        Column("digest", String(64), primary_key=True),
        Column("size", BigInteger, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    _move_uploads()
    _move_parts()
    if op.get_bind().dialect.name == "postgresql":
        # These are written in every generation, while workers wait. Compressing them takes 80 ms a megabyte.
        op.execute("ALTER TABLE populations ALTER COLUMN arrays SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE slices ALTER COLUMN candidates SET STORAGE EXTERNAL")


def _add_people() -> None:
    people = op.create_table(
        "people",
        Column("name", Text, primary_key=True),
        Column("key_digest", String(64), unique=True),
        Column("key_created_at", Double),
        Column("served", Double, nullable=False),
    )
    op.bulk_insert(people, [{"name": "", "served": 0.0}])
    # In place: to build `jobs` anew, as SQLite needs for other changes, would delete every job's rows.
    for owned in ("jobs", "files"):
        op.add_column(owned, Column("owner", Text, nullable=False, server_default=""))
        op.add_column(owned, Column("shared", Boolean, nullable=False, server_default=false()))


def _move_uploads() -> None:
    op.add_column("files", Column("created_at", Double))
    op.execute(update(table("files", column("created_at"))).values(created_at=time.time()))
    _move("files", ["number"], "content", "digest")
    with op.batch_alter_table("files", table_kwargs={"sqlite_autoincrement": True}) as files:
        files.drop_column("content")
        files.alter_column("created_at", nullable=False)
        files.alter_column("digest", nullable=False)
        files.create_foreign_key("files_digest", "contents", ["digest"], ["digest"])
    op.create_index("files_by_digest", "files", ["digest"])


def _move_parts() -> None:
    moves = {"markers": "given_digest", "arrays": "found_digest"}
    for content, digest in moves.items():
        _move("trials", ["job_id", "number"], content, digest)
    with op.batch_alter_table("trials") as trials:
        trials.alter_column("given_digest", nullable=False)
        for content, digest in moves.items():
            trials.drop_column(content)
            trials.create_foreign_key(f"trials_{digest}", "contents", [digest], ["digest"])
    for digest in moves.values():
        op.create_index(f"trials_by_{digest}", "trials", [digest])


def _move(name: str, key: list[str], content_name: str, digest_name: str) -> None:
    """Copies a column into `contents`, one row at a time, since together they may not fit in memory."""
    op.add_column(name, Column(digest_name, String(64)))
    connection = op.get_bind()
    source = table(name, *map(column, key), column(content_name, LargeBinary), column(digest_name))
    keys = [source.c[part] for part in key]
    stored = set(connection.scalars(select(_CONTENTS.c.digest)))
    for values in connection.execute(select(*keys).where(source.c[content_name].is_not(None))).all():
        this_row = [part == value for part, value in zip(keys, values, strict=True)]
        content = connection.execute(select(source.c[content_name]).where(*this_row)).scalar_one()
        digest = hashlib.sha256(content).hexdigest()
        if digest not in stored:
            connection.execute(
                insert(_CONTENTS), {"digest": digest, "size": len(content), "content": content}
            )
            stored.add(digest)
        connection.execute(update(source).where(*this_row).values({digest_name: digest, content_name: b""}))
