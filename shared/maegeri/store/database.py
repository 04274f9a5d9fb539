"""Connections and transactions, and keeping the schema current."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    Engine,
    create_engine,
    event,
    literal,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.pool import StaticPool

from maegeri.errors import DatabaseError, InputError, StoredDataError
from maegeri.settings.environment import Settings
from maegeri.store.schema import ensure_schema

_SQLITE_WAIT = 30.0


class Database:
    """SQLite or PostgreSQL. Threads may share one."""

    def __init__(self, settings: Settings, connections: int = 10, upgrade: bool = False) -> None:
        """Nothing connects until the first transaction, so a service can start before its database."""
        url = _url(settings)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._engine = _sqlite(url) if self.is_sqlite else _postgresql(url, connections)
        # SQLite takes one writer at a time, so a process queues its threads for a single connection.
        self._turn: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        self._may_upgrade, self._schema_checked = upgrade or self.is_sqlite, False

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits unless its block raises."""
        self._check_schema()
        return self._transaction(writing=True)

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction whose queries all see one moment."""
        self._check_schema()
        return self._transaction(writing=False)

    def close(self) -> None:
        self._engine.dispose()

    def _check_schema(self) -> None:
        if not self._schema_checked:
            with self._transaction(writing=True) as connection:
                take_turn(connection, "schema")
                ensure_schema(connection, self._may_upgrade)
            self._schema_checked = True

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[Connection]:
        try:
            with self._turn, self._engine.begin() as connection:
                if self.is_sqlite:
                    # SQLite ignores FOR UPDATE; taking its write lock at the start does that job.
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                elif not writing:
                    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                yield connection
        except json.JSONDecodeError as error:  # SQLite, unlike PostgreSQL, does not check what it holds
            raise StoredDataError(
                f"A document in {self.name} is damaged ({error}). Restore it from a backup."
            ) from None
        except (DBAPIError, PoolTimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip()
            raise DatabaseError(f"The database {self.name} failed: {cause}") from error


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


def _sqlite(url: URL) -> Engine:
    options = {"timeout": _SQLITE_WAIT, "isolation_level": None, "check_same_thread": False}
    engine = create_engine(url.set(drivername="sqlite"), connect_args=options, poolclass=StaticPool)
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Processes that meet at a new file are refused this switch at once, without SQLite's usual wait.
    deadline = time.monotonic() + _SQLITE_WAIT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _postgresql(url: URL, connections: int) -> Engine:
    options = {
        "connect_timeout": 3,
        # The second of these evicts a frozen process that holds a job's lock. Compiling a query, which
        # PostgreSQL does when its statistics are stale, takes a hundred times as long as any of ours.
        "options": "-c lock_timeout=15s -c idle_in_transaction_session_timeout=10s -c jit=off",
        # A connection that a network cut has left half open fails instead of hanging.
        "tcp_user_timeout": 10_000,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
    }
    own = {key: value for key, value in options.items() if key not in url.query}
    url = url.set(drivername="postgresql+psycopg")
    return create_engine(url, connect_args=own, pool_pre_ping=True, pool_size=connections, max_overflow=0)
