"""What SQLite and PostgreSQL each do in their own way."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from maegeri.errors import UnwritableError


class Backend(ABC):
    """Nothing connects until the first transaction. Threads may share one."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction whose queries all see one moment."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that commits unless its block raises."""

    @abstractmethod
    def obstacle_in(self, error: DBAPIError) -> UnwritableError | None:
        """If a full disk or a read-only database caused the error."""

    @abstractmethod
    def probe(self) -> None:
        """Fails as a write would now, but stores nothing and waits for no other writer."""

    def room_to_delete(self) -> AbstractContextManager[None]:
        """Within it, rows can be deleted even though the disk is full."""
        return nullcontext()

    @abstractmethod
    def give_back_space(self) -> None:
        """Shrinks the database's files by what has been deleted."""

    @abstractmethod
    def close(self) -> None: ...
