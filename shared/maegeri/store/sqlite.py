"""SQLite: one file, which takes one writer at a time."""

import contextlib
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import QueuePool, StaticPool

from maegeri.errors import DatabaseError, DiskFullError, ReadOnlyError, UnwritableError
from maegeri.store import disk
from maegeri.store.backend import Backend

_WAIT_SECONDS = 30.0
_PAGE_BYTES = 4096
# The write-ahead log is copied into the database at this size. On a full disk the reserve must make room
# for that, and for a deletion's own log.
_LOG_BYTES = 1_000_000
_RESERVE_BYTES = 2 * _LOG_BYTES
_LOG_INDEX_BYTES = 65_536  # which even a reader has to create
_PAGES_PER_SHRINKING = 100  # each is moved through the log or the journal
_TRIES_AT_THE_LOG, _MILLISECONDS_AT_THE_LOG = 5, 100
_LEAVING_THE_LOG_SECONDS = 2.0  # another process either closes the file at once, or keeps it open
_SETTINGS = (
    "PRAGMA synchronous = FULL",
    "PRAGMA foreign_keys = ON",
    f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // _PAGE_BYTES}",
    f"PRAGMA journal_size_limit = {_LOG_BYTES}",
    # Debian's build overwrites what is deleted, which takes as much room again.
    "PRAGMA secure_delete = FAST",
)
_CAN_SHRINK = "PRAGMA auto_vacuum = INCREMENTAL"
_OUT_OF_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)


class Sqlite(Backend):
    """Threads queue for a single connection to write. They read through others, and so wait for no writer."""

    def __init__(self, url: URL, connections: int) -> None:
        self._url = url.set(drivername="sqlite")
        self._path = Path(str(url.database).removeprefix("file:")).absolute()
        self._reserve = disk.Reserve(Path(f"{self._path}-reserve"), _RESERVE_BYTES)
        self._writer = self._engine(poolclass=StaticPool)
        self._readers = self._engine(poolclass=QueuePool, pool_size=connections, max_overflow=0)
        self._turn = threading.RLock()
        self._has_written = False

    @contextlib.contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._readers.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextlib.contextmanager
    def writing(self) -> Iterator[Connection]:
        try:
            with self._writer_connection() as connection, connection.begin():
                # SQLite ignores FOR UPDATE; taking its write lock at the start does that job.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                self._require_room_to_grow(connection)
        except (DBAPIError, DiskFullError) as error:
            if _is_out_of_room(error):
                with contextlib.suppress(DBAPIError):
                    self._empty_log()  # or what was rolled back would go on filling the disk
            raise
        if not self._has_written:
            self._has_written = True
            self._reserve.fill()

    def obstacle_in(self, error: DBAPIError) -> UnwritableError | None:
        if _is_out_of_room(error):
            return DiskFullError()
        if _code_of(error) & 0xFF == sqlite3.SQLITE_READONLY:  # the higher bits only say why
            return ReadOnlyError()
        return disk.obstacle_at(self._path) if _code_of(error) == sqlite3.SQLITE_CANTOPEN else None

    def probe(self) -> None:
        if self._url.query.get("mode") == "ro":
            raise ReadOnlyError
        if obstacle := disk.obstacle_at(self._path):
            raise obstacle

    @contextlib.contextmanager
    def room_to_delete(self) -> Iterator[None]:
        if not self._is_full():
            yield
            return
        # The turn keeps this process's other writers from taking the room.
        with self._turn, self._reserve.lent():
            yield

    def give_back_space(self) -> None:
        if not self._pragma("auto_vacuum"):
            # A database of the first release has to be copied once, before it can shrink.
            self._script(f"{_CAN_SHRINK}; VACUUM")
        # Behind a long reader, such as a backup, the rest is left to the next deletion.
        while self._empty_log() and self._pragma("freelist_count"):
            self._script(f"PRAGMA incremental_vacuum({_PAGES_PER_SHRINKING})")
        self._reserve.fill()

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
        if self._path.exists():
            self._reserve.fill()

    def _engine(self, **pool: Any) -> Engine:
        options = {"timeout": _WAIT_SECONDS, "isolation_level": None, "check_same_thread": False}
        engine = create_engine(self._url, connect_args=options, **pool)
        event.listen(engine, "connect", self._set_up)
        return engine

    def _set_up(self, connection: sqlite3.Connection, _: object) -> None:
        if not Path(f"{self._path}-shm").exists() and self._is_full():
            self._reserve.release(_LOG_INDEX_BYTES)
        for setting in _SETTINGS:
            connection.execute(setting)
        is_new = connection.execute("PRAGMA page_count").fetchone() == (0,)
        if is_new:
            connection.execute(_CAN_SHRINK)
        # A write-ahead log needs memory that all processes share, so other hosts would damage the database.
        # Only a new one gets it, since one without may be in use elsewhere.
        if disk.may_be_shared(self._path):
            if not _choose_journal(connection, "DELETE", _LEAVING_THE_LOG_SECONDS):
                raise DatabaseError(
                    f"Other hosts may open {self._path}, so it must give up its write-ahead log. That cannot "
                    "be done while another process, such as `maegeri serve`, has it open. Stop that process "
                    "once."
                )
        elif is_new:
            _choose_journal(connection, "WAL", _WAIT_SECONDS)

    @contextlib.contextmanager
    def _writer_connection(self) -> Iterator[Connection]:
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise DatabaseError(f"The database {self._path} has been locked for {_WAIT_SECONDS:g} s.")
        try:
            with self._writer.connect() as connection:
                yield connection
        finally:
            self._turn.release()

    def _require_room_to_grow(self, connection: Connection) -> None:
        """A log that cannot be copied into the database could never be emptied, nor anything deleted."""
        pages = connection.exec_driver_sql("PRAGMA page_count").scalar_one()
        growth = pages * _PAGE_BYTES - self._path.stat().st_size
        if growth > _LOG_BYTES and shutil.disk_usage(self._path).free < growth + _RESERVE_BYTES:
            raise DiskFullError

    def _is_full(self) -> bool:
        is_nearly_full = self._path.exists() and shutil.disk_usage(self._path).free < _RESERVE_BYTES
        return is_nearly_full or isinstance(disk.obstacle_at(self._path), DiskFullError)

    def _empty_log(self) -> bool:
        """Whether it could. It waits for readers only briefly, since writers wait for it meanwhile."""
        for _ in range(_TRIES_AT_THE_LOG):
            with self._writer_connection() as connection:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {_MILLISECONDS_AT_THE_LOG}")
                try:
                    is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS:.0f}")
            if not is_busy:
                return True
            time.sleep(_MILLISECONDS_AT_THE_LOG / 1000)
        return False

    def _pragma(self, name: str) -> int:
        with self._writer_connection() as connection:
            return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())

    def _script(self, statements: str) -> None:
        """Outside any transaction. As a single query, Python would run only a statement's first step."""
        with self._writer_connection() as connection:
            driver: Any = connection.connection.driver_connection
            driver.executescript(statements)


def _choose_journal(connection: sqlite3.Connection, mode: str, seconds: float) -> bool:
    """Whether it could in time. While others have the file open, SQLite refuses without its usual wait."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            connection.execute(f"PRAGMA journal_mode = {mode}")
            return True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.01)
    return False


def _is_out_of_room(error: DBAPIError | DiskFullError) -> bool:
    return isinstance(error, DiskFullError) or _code_of(error) in _OUT_OF_ROOM


def _code_of(error: DBAPIError) -> int:
    return getattr(error.orig, "sqlite_errorcode", 0)
