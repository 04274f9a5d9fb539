"""A worker's hold on the slice that it has claimed."""

import contextlib
import time

from maegeri.errors import DatabaseError
from maegeri.store import slices
from maegeri.store.database import Database
from maegeri.store.slices import Claim

# Renewing is also how a worker learns that its job is cancelled or deleted. Most slices end sooner.
_LONGEST_BETWEEN_RENEWALS = 2.5
_SHORTEST_BETWEEN_NEWS = 0.5  # a compilation that is over sooner is not worth telling of


class Lease:
    """Of `seconds`, from now."""

    def __init__(self, database: Database, claim: Claim, seconds: float) -> None:
        self._database = database
        self._claim = claim
        self._seconds = seconds
        self._renewed_at = time.monotonic()
        self._said_compiling = False
        self._lost_at: float | None = None

    def keep(self, compiling: bool = False) -> None:
        """Renews it if that is due, or if the job's user should hear that compiling has begun or ended."""
        due_after = min(self._seconds / 4, _LONGEST_BETWEEN_RENEWALS)
        if compiling != self._said_compiling:
            due_after = min(due_after, _SHORTEST_BETWEEN_NEWS)
        if self._lost_at or time.monotonic() < self._renewed_at + due_after:
            return
        with contextlib.suppress(DatabaseError), self._database.write() as connection:
            if not slices.renew(connection, self._claim, self._seconds, compiling):
                self._lost_at = time.monotonic()
            self._said_compiling = compiling
        self._renewed_at = time.monotonic()

    @property
    def seconds_lost(self) -> float | None:
        """Since the slice was found to be taken back, if it was."""
        return self._lost_at and time.monotonic() - self._lost_at
