"""The numbered parts of a batch: what each was given, and what was found in it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, insert, select, update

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
        "given_arrays": pack(**content.arrays),
        "solved": False,
    }
    connection.execute(insert(parts), row)


def given(connection: Connection, job_id: str, number: int) -> Content:
    query = select(parts.c.given, parts.c.given_arrays).where(*_own(job_id, number))
    facts, arrays = connection.execute(query).one()
    return Content(facts, unpack(arrays, job_id))


def solved(connection: Connection, job_id: str) -> list[bool]:
    """For each part, in order."""
    query = select(parts.c.solved).where(parts.c.job_id == job_id).order_by(parts.c.number)
    return list(connection.scalars(query))


def save_found(connection: Connection, job_id: str, number: int, content: Content) -> None:
    changes = {"solved": True, "found": content.facts, "found_arrays": pack(**content.arrays)}
    connection.execute(update(parts).where(*_own(job_id, number)), changes)


def found(connection: Connection, job_id: str, number: int) -> Content:
    query = select(parts.c.found, parts.c.found_arrays).where(*_own(job_id, number))
    facts, arrays = connection.execute(query).one()
    return Content(facts, unpack(arrays, job_id))


def _own(job_id: str, number: int) -> list[ColumnElement[bool]]:
    return [parts.c.job_id == job_id, parts.c.number == number]
