"""Transactions on behalf of a person, and whether the database can take more."""

import json
import logging
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    literal,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from maegeri.errors import DatabaseError, DiskFullError, InputError, StoredDataError, UnwritableError
from maegeri.settings.environment import Settings
from maegeri.store import schema
from maegeri.store.backend import Backend
from maegeri.store.ownership import LAB, acting_for
from maegeri.store.postgresql import Postgresql
from maegeri.store.sqlite import Sqlite

# A write can fail where the probe still finds room. Stalled workers try again more often than this.
_OBSTACLE_HOLDS_SECONDS = 5.0
logger = logging.getLogger(__name__)


@dataclass
class _Known:
    """What a process has found out about its database."""

    has_current_schema: bool = False
    obstacle: type[UnwritableError] | None = None  # of the last write that failed
    obstacle_at: float = 0.0


class Database:
    """SQLite or PostgreSQL. Threads may share one, and it can be sent to another process."""

    def __init__(self, settings: Settings, connections: int = 10, upgrade: bool = False) -> None:
        """Nothing connects until the first transaction, so a service can start before its database."""
        url = _url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite and url.database in (None, "", ":memory:"):
            # Each connection would have a memory of its own.
            self._scratch = tempfile.TemporaryDirectory()
            url = url.set(database=str(Path(self._scratch.name, "maegeri.sqlite")))
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self.person = LAB
        self._url = url
        self._backend: Backend = (Sqlite if self.is_sqlite else Postgresql)(url, connections)
        self._may_upgrade = upgrade or self.is_sqlite
        self._known = _Known()

    def for_person(self, person: str) -> "Database":
        """The same database, in which queries find and change only what that person may."""
        own = copy(self)
        own.person = person
        return own

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits unless its block raises."""
        self._check_schema()
        return self._transaction(self._backend.writing())

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction whose queries all see one moment."""
        self._check_schema()
        return self._transaction(self._backend.reading())

    @contextmanager
    def delete(self) -> Iterator[Connection]:
        """A transaction for deleting. It works on a full disk, and the space is given back afterwards."""
        with self._backend.room_to_delete():
            with self.write() as connection:
                yield connection
            self._give_back_space()
        self._known.obstacle = None

    def check_writable(self) -> None:
        """Raises `UnwritableError` if the disk is full or the database is read-only."""
        self._check_schema()
        known = self._known
        if known.obstacle and time.monotonic() < known.obstacle_at + _OBSTACLE_HOLDS_SECONDS:
            raise known.obstacle
        with self._explaining_failure():
            self._backend.probe()

    def close(self) -> None:
        self._backend.close()

    def __copy__(self) -> "Database":
        same = object.__new__(Database)
        vars(same).update(vars(self))
        return same

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._url.render_as_string(hide_password=False), self.person)

    @contextmanager
    def _transaction(self, begun: AbstractContextManager[Connection]) -> Iterator[Connection]:
        try:
            with self._explaining_failure(), begun as connection:
                yield acting_for(connection, self.person)
        except UnwritableError as obstacle:
            self._known.obstacle = type(obstacle)
            self._known.obstacle_at = time.monotonic()
            raise

    def _check_schema(self) -> None:
        if self._known.has_current_schema:
            return
        with self._explaining_failure(), self._backend.reading() as connection:
            revision = schema.revision_of(connection)
        if not schema.is_current(revision):
            self._upgrade(is_empty=revision is None)
        self._known.has_current_schema = True

    def _upgrade(self, is_empty: bool) -> None:
        try:
            with self._explaining_failure(), self._backend.writing() as connection:
                take_turn(connection, "schema")
                schema.ensure_schema(connection, self._may_upgrade)
        except DiskFullError:
            raise DiskFullError(
                "The disk is too full to set the database up for this version, which can take twice the room "
                "that it has now. It is unchanged. Free room elsewhere, or move it to a larger disk."
            ) from None
        if not is_empty:
            self._give_back_space()  # an upgrade may have copied what is stored

    def _give_back_space(self) -> None:
        try:
            self._backend.give_back_space()
        except (DBAPIError, PoolTimeoutError, DatabaseError, sqlite3.Error) as error:
            logger.warning("The database keeps the freed space, and will use it again: %s", error)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except json.JSONDecodeError as error:  # SQLite, unlike PostgreSQL, does not check what it holds
            raise StoredDataError(
                f"A document in {self.name} is damaged ({error}). Restore it from a backup."
            ) from None
        except (DBAPIError, PoolTimeoutError) as error:
            if isinstance(error, DBAPIError) and (obstacle := self._backend.obstacle_in(error)):
                raise obstacle from error
            cause = str(getattr(error, "orig", error)).strip()
            raise DatabaseError(f"The database {self.name} failed: {cause}") from error


def _reopened(url: str, person: str) -> Database:
    return _opened_once(url).for_person(person)


@cache
def _opened_once(url: str) -> Database:
    return Database(Settings(database_url=url), connections=1)


def take_turn(connection: Connection, topic: str) -> None:
    """Waits until no other writing transaction is at this topic. On SQLite none can be."""
    if connection.dialect.name == "postgresql":
        connection.execute(
            text("SELECT pg_advisory_xact_lock(hashtext(:topic))"), {"topic": f"maegeri {topic}"}
        )


def clock(connection: Connection) -> ColumnElement[float]:
    """The database's time in seconds, as part of a query. With it, workers' clocks need not agree."""
    if connection.dialect.name == "sqlite":
        return literal(time.time())
    return literal_column("extract(epoch FROM clock_timestamp())::float8", Double)


def now(connection: Connection) -> float:
    return (
        time.time()
        if connection.dialect.name == "sqlite"
        else connection.execute(select(clock(connection))).scalar_one()
    )


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        try:
            settings.default_database.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"MAEGERI_HOME: Cannot use {settings.home}: {error.strerror}.") from None
        return URL.create("sqlite", database=str(settings.default_database))
    with suppress(ArgumentError, ValueError):
        if (url := make_url(settings.database_url)).get_backend_name() in (
            "sqlite",
            "postgres",
            "postgresql",
        ):
            return url
    raise InputError("MAEGERI_DATABASE_URL: Use postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH.")
