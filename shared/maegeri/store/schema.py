"""Creating and upgrading the schema, through the Alembic revisions that ship with Maegeri."""

from sqlalchemy import Connection, inspect, text

from maegeri.errors import DatabaseError
from maegeri_migrations import REVISIONS


def revision_of(connection: Connection) -> str | None:
    """The revision that the database is at, or None if it is empty."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def is_current(revision: str | None) -> bool:
    return revision == REVISIONS[-1]


def ensure_schema(connection: Connection, may_upgrade: bool) -> None:
    """Fills an empty database, and upgrades an older one if that is allowed.

    A shared database is upgraded only on request, since older processes may still be using it.
    """
    revision = revision_of(connection)
    if is_current(revision):
        return
    if revision is not None and revision not in REVISIONS:
        raise DatabaseError(
            f"The database is from a newer Maegeri (schema {revision}). Upgrade this installation."
        )
    if revision is not None and not may_upgrade:
        raise DatabaseError(f"The database has the older schema {revision}. Run `maegeri migrate`.")

    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "maegeri_migrations:")
    command.upgrade(config, "head")
