"""PostgreSQL, reached directly or through a pooler such as PgBouncer.

A pooler may give each transaction another of the server's sessions. So nothing here outlasts a transaction:
no setting, no prepared statement and no lock.
"""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import URL, Connection, create_engine, false
from sqlalchemy.exc import DBAPIError

from maegeri.errors import DiskFullError, ReadOnlyError, UnwritableError
from maegeri.store import tables
from maegeri.store.backend import Backend

_CONNECTION_OPTIONS = {
    "connect_timeout": 3,
    # A connection that a network cut has left half open fails instead of hanging.
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
}
_TRANSACTION_SETTINGS = (
    "SET LOCAL lock_timeout = '15s'",
    # This evicts a frozen process that holds a job's lock.
    "SET LOCAL idle_in_transaction_session_timeout = '10s'",
    # Compiling a query, which PostgreSQL does when its statistics are stale, takes a hundred times as long
    # as any of ours.
    "SET LOCAL jit = off",
)
_ONE_MOMENT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
# The states of errors, from appendix A of PostgreSQL's manual.
_DISK_FULL = "53100"
_READ_ONLY = "25006"
_NOT_PERMITTED = "42501"
# About 200 kB in a new file, where a row of a lasting table might still find room.
_PROBE = "CREATE TEMPORARY TABLE probe ON COMMIT DROP AS SELECT generate_series(1, 5000)"
_PROBE_HOLDS_SECONDS = 1.0  # anyone may ask `/readyz`, however often
_BULKY = (tables.contents, tables.replays, tables.populations, tables.documents)


class Postgresql(Backend):
    def __init__(self, url: URL, connections: int) -> None:
        options = {key: value for key, value in _CONNECTION_OPTIONS.items() if key not in url.query}
        self._engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=options | {"prepare_threshold": None},
            pool_pre_ping=True,
            pool_size=connections,
            max_overflow=0,
        )
        # Whoever gives `options` in the address has chosen the settings.
        self._settings = () if "options" in url.query else _TRANSACTION_SETTINGS
        self._probed_at = -math.inf

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(_ONE_MOMENT, *self._settings)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction(*self._settings)

    def obstacle_in(self, error: DBAPIError) -> UnwritableError | None:
        if _state_of(error) == _DISK_FULL:
            return DiskFullError()
        if _state_of(error) == _READ_ONLY:
            # A session stays read-only after its database has ceased to be, or a standby has been replaced.
            self._engine.dispose()
            return ReadOnlyError()
        return None

    def probe(self) -> None:
        if time.monotonic() < self._probed_at + _PROBE_HOLDS_SECONDS:
            return
        try:
            with self.writing() as connection:
                connection.execute(tables.processes.delete().where(false()))
                connection.exec_driver_sql(_PROBE)
        except DBAPIError as error:
            if _state_of(error) != _NOT_PERMITTED:  # Maegeri needs temporary tables for nothing else
                raise
        self._probed_at = time.monotonic()

    def give_back_space(self) -> None:
        """Space at a table's end returns to the disk, and the rest is used again."""
        names = ", ".join(table.name for table in _BULKY)
        with self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {names}")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, *settings: str) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            if settings:
                connection.exec_driver_sql("; ".join(settings))
            yield connection


def _state_of(error: DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None)
