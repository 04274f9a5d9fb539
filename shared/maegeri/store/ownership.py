"""Whose a job or a file is, and who else may see it.

A connection acts for one person, and the queries that find jobs and files hold it to what that person may see
or change. So the rule is the same for a route, a name in a document and a kind of job, whichever asks.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Connection, Table, true

from maegeri.errors import ForbiddenError

LAB = ""
"""Stands for the keys of MAEGERI_API_KEYS and for whoever opens the database. It sees and does everything."""


def acting_for(connection: Connection, person: str) -> Connection:
    return connection.execution_options(person=person)


@contextmanager
def on_behalf_of(connection: Connection, person: str) -> Iterator[None]:
    """For a worker, which acts for the lab, while it does what a person's job asks."""
    usual = person_of(connection)
    acting_for(connection, person)
    try:
        yield
    finally:
        acting_for(connection, usual)


def person_of(connection: Connection) -> str:
    return str(connection.get_execution_options().get("person", LAB))


def is_visible(connection: Connection, table: Table) -> ColumnElement[bool]:
    """For a table with an `owner` and `shared`."""
    person = person_of(connection)
    return true() if person == LAB else (table.c.owner == person) | table.c.shared


def require_own(connection: Connection, owner: str, what: str) -> None:
    if person_of(connection) not in (LAB, owner):
        raise ForbiddenError(f"This {what} belongs to {owner or 'the lab'}. Others can only look at it.")
