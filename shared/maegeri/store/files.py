"""Uploaded files. They live in the database, so that no process needs a shared disk."""

import hashlib
import re
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from maegeri.errors import NotFoundError, quoted
from maegeri.store.database import take_turn
from maegeri.store.tables import files

MAX_UPLOAD_BYTES = 32_000_000


def is_file_id(text: str) -> bool:
    return re.fullmatch("file-[0-9a-f]{32}", text) is not None


def add(connection: Connection, name: str, kind: str, summary: dict[str, Any], content: bytes) -> str:
    """Stores a file, once however often it is sent, and returns its id."""
    file_id = "file-" + hashlib.sha256(name.encode() + b"\0" + content).hexdigest()[:32]
    take_turn(connection, file_id)
    if connection.scalar(select(files.c.id).where(files.c.id == file_id)) is None:
        connection.execute(
            insert(files), {"id": file_id, "name": name, "kind": kind, "summary": summary, "content": content}
        )
    return file_id


def get(connection: Connection, file_id: str) -> Row[Any]:
    row = (
        connection.execute(select(files).where(files.c.id == file_id)).first()
        if is_file_id(file_id)
        else None
    )
    if row is None:
        raise NotFoundError(f"There is no file {quoted(file_id)}.")
    return row


def remove(connection: Connection, file_id: str) -> None:
    connection.execute(delete(files).where(files.c.id == get(connection, file_id).id))


def summaries(connection: Connection, kind: str, limit: int, before: int | None) -> list[Row[Any]]:
    """`number`, `id` and `summary` of the files of a kind, newest first."""
    query = select(files.c.number, files.c.id, files.c.summary).where(files.c.kind == kind)
    query = query if before is None else query.where(files.c.number < before)
    return list(connection.execute(query.order_by(files.c.number.desc()).limit(limit)))
