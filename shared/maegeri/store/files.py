"""Uploaded files. They live in the database, so that no process needs a shared disk."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from maegeri.errors import NotFoundError, quoted
from maegeri.store import contents, tables
from maegeri.store.database import Database, now
from maegeri.store.ownership import LAB, is_visible, person_of, require_own
from maegeri.store.searching import have_words
from maegeri.store.tables import files
from maegeri.store.values import iso_time

MAX_UPLOAD_BYTES = 32_000_000


@dataclass(frozen=True)
class Upload:
    """A file that has been uploaded."""

    id: str
    """What a document gives in place of the file's path."""
    name: str
    """The file's name, without its folder."""
    kind: str
    """What it was read as: `model`, `table`, `trial`, `weights`, `loads`, `marker set` or `scale setup`."""
    size: int
    """Its size in bytes."""
    created: str
    """When it was last sent, in ISO 8601."""
    owner: str | None
    """Whose key sent it. It is null for the lab's."""
    shared: bool
    """Whether every holder of a key may use it."""


def is_file_id(text: str) -> bool:
    return re.fullmatch("file-[0-9a-f]{32}", text) is not None


def add(connection: Connection, name: str, kind: str, summary: dict[str, Any], content: bytes) -> str:
    """Stores a file, once however often its owner sends it, and returns its id."""
    owner = person_of(connection)
    own_name = name if owner == LAB else f"{owner}\n{name}"  # no name has two lines
    file_id = "file-" + hashlib.sha256(own_name.encode() + b"\0" + content).hexdigest()[:32]
    sent = {"digest": contents.add(connection, content), "created_at": now(connection)}
    if not connection.execute(files.update().where(files.c.id == file_id), sent).rowcount:
        described = {"id": file_id, "name": name, "kind": kind, "summary": summary, "owner": owner}
        connection.execute(files.insert(), described | sent)
    return file_id


def get(connection: Connection, file_id: str) -> Row[Any]:
    """Its columns, and its `size`."""
    query = _visible(connection).where(files.c.id == file_id)
    row = connection.execute(query).first() if is_file_id(file_id) else None
    if row is None:
        raise NotFoundError(f"There is no file {quoted(file_id)}.")
    return row


def newest(
    connection: Connection,
    limit: int | None = None,
    before: int | None = None,
    kind: str | None = None,
    search: str | None = None,
) -> list[Row[Any]]:
    """As `get` gives them, of the files that are numbered below `before`."""
    query = _visible(connection).where(*have_words(search, files.c.name, files.c.owner, files.c.kind))
    query = query if kind is None else query.where(files.c.kind == kind)
    query = query if before is None else query.where(files.c.number < before)
    return list(connection.execute(query.order_by(files.c.number.desc()).limit(limit)))


def upload_of(row: Row[Any]) -> Upload:
    created = iso_time(row.created_at)
    return Upload(row.id, row.name, row.kind, row.size, created, row.owner or None, row.shared)


def share(database: Database, file_id: str, shared: bool) -> Upload:
    with database.write() as connection:
        connection.execute(
            files.update().where(files.c.id == _own(connection, file_id).id), {"shared": shared}
        )
        return upload_of(get(connection, file_id))


def delete(database: Database, file_id: str) -> None:
    with database.delete() as connection:
        row = _own(connection, file_id)
        contents.hold(connection)  # before the row's lock, in the order in which `add` takes them
        connection.execute(files.delete().where(files.c.id == row.id))
        contents.release(connection, [row.digest])


def _own(connection: Connection, file_id: str) -> Row[Any]:
    row = get(connection, file_id)
    require_own(connection, row.owner, "file")
    return row


def _visible(connection: Connection) -> Select[Any]:
    return select(files, tables.contents.c.size).join(tables.contents).where(is_visible(connection, files))
