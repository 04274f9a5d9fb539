"""Large contents, each stored once under its hash, for as long as an upload or a job's part refers to it."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, insert, select

from maegeri.store.database import take_turn
from maegeri.store.tables import contents, files, parts

_REFERENCES = (files.c.digest, parts.c.given_digest, parts.c.found_digest)


def hold(connection: Connection) -> None:
    """Keeps others from adding or releasing, or one might delete what another has just found stored."""
    take_turn(connection, "contents")


def add(connection: Connection, content: bytes) -> str:
    """Returns its digest, which a row must refer to within the same transaction."""
    digest = hashlib.sha256(content).hexdigest()
    hold(connection)
    if not connection.scalar(select(exists().where(contents.c.digest == digest))):
        connection.execute(insert(contents), {"digest": digest, "size": len(content), "content": content})
    return digest


def get(connection: Connection, digest: str) -> bytes:
    content: bytes = connection.execute(
        select(contents.c.content).where(contents.c.digest == digest)
    ).scalar_one()
    return content


def release(connection: Connection, digests: Iterable[str]) -> None:
    """Deletes those of them that nothing refers to any more."""
    if digests := set(digests):
        hold(connection)
        unused = [~exists().where(reference == contents.c.digest) for reference in _REFERENCES]
        connection.execute(delete(contents).where(contents.c.digest.in_(digests), *unused))
