"""The numbered parts of a batch: what each was given, and what was found in it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, insert, select, update

from maegeri.store import contents
from maegeri.store.tables import parts
from maegeri.store.values import pack, unpack


class Content(NamedTuple):
    """Plain data and arrays. What they mean is up to the kind of job, and so is their version."""

    facts: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def add(connection: Connection, job_id: str, number: int, content: Content) -> None:
    row = {
        "job_id": job_id,
        "number": number,
        "given": content.facts,
        "given_digest": contents.add(connection, pack(**content.arrays)),
        "solved": False,
    }
    connection.execute(insert(parts), row)


def given(connection: Connection, job_id: str, number: int) -> Content:
    query = select(parts.c.given, parts.c.given_digest).where(*_own(job_id, number))
    facts, digest = connection.execute(query).one()
    return Content(facts, unpack(contents.get(connection, digest), job_id))


def solved(connection: Connection, job_id: str) -> list[bool]:
    """For each part, in order."""
    query = select(parts.c.solved).where(parts.c.job_id == job_id).order_by(parts.c.number)
    return list(connection.scalars(query))


def save_found(connection: Connection, job_id: str, number: int, content: Content) -> None:
    digest = contents.add(connection, pack(**content.arrays))
    changes = {"solved": True, "found": content.facts, "found_digest": digest}
    connection.execute(update(parts).where(*_own(job_id, number)), changes)


def found(connection: Connection, job_id: str, number: int) -> Content:
    query = select(parts.c.found, parts.c.found_digest).where(*_own(job_id, number))
    facts, digest = connection.execute(query).one()
    return Content(facts, unpack(contents.get(connection, digest), job_id))


def facts_given(connection: Connection, job_id: str) -> list[Any]:
    """Of each part in order, without their arrays."""
    query = select(parts.c.given).where(parts.c.job_id == job_id).order_by(parts.c.number)
    return list(connection.scalars(query))


def facts_found(connection: Connection, job_id: str) -> list[Any]:
    """Of each part in order, without their arrays. One that is not solved has None."""
    query = select(parts.c.found).where(parts.c.job_id == job_id).order_by(parts.c.number)
    return list(connection.scalars(query))


def digests(connection: Connection, job_id: str) -> set[str]:
    """Of all the contents that a job's parts refer to."""
    query = select(parts.c.given_digest, parts.c.found_digest).where(parts.c.job_id == job_id)
    return {digest for row in connection.execute(query) for digest in row if digest}


def _own(job_id: str, number: int) -> list[ColumnElement[bool]]:
    return [parts.c.job_id == job_id, parts.c.number == number]
