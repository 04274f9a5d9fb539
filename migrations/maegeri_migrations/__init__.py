"""Alembic revisions of the database schema."""

REVISIONS = ("0001", "0002", "0003", "0004", "0005")
"""Oldest first. Listed here so that checking a database does not need Alembic, which is slow to import."""
