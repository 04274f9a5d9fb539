"""A worker claims a slice, renews the lease while it computes, and commits if the claim still holds."""

import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from maegeri.errors import DatabaseError, MaegeriError, NotFoundError
from maegeri.queue.kind import SLICE_SECONDS, Assignment, Computed
from maegeri.queue.registry import kind_named
from maegeri.store import jobs, slices
from maegeri.store.database import Database, now
from maegeri.store.jobs import State
from maegeri.store.processes import own_name
from maegeri.store.slices import Claim
from maegeri.version import engine

_RATE_SECONDS = 6.0
_MOST_SLICES_REMEMBERED = 2000
logger = logging.getLogger(__name__)


class _Done(NamedTuple):
    """A computed slice, by the monotonic clock."""

    start: float
    end: float
    evaluations: int


@dataclass(frozen=True)
class Worker:
    """Works on any job of this engine, or on the job `only`. Several threads may use one worker."""

    database: Database
    lease_seconds: float
    slice_seconds: float = SLICE_SECONDS
    only: str | None = None
    name: str = field(default_factory=own_name)
    hurry: threading.Event = field(default_factory=threading.Event)  # set: commit at the next generation
    _lately: deque[_Done] = field(default_factory=lambda: deque(maxlen=_MOST_SLICES_REMEMBERED))

    def rate(self) -> float:
        """Evaluations per second, over the slices that ended in the last few seconds."""
        recent = [done for done in list(self._lately) if done.end > time.monotonic() - _RATE_SECONDS]
        if not recent:
            return 0.0
        evaluations = sum(done.evaluations for done in recent)
        seconds = max(done.end for done in recent) - min(done.start for done in recent)
        return evaluations / max(seconds, _RATE_SECONDS / 2)  # one quick slice is no lasting rate

    def claim(self) -> Claim | None:
        with self.database.write() as connection:
            return slices.claim(connection, engine(), self.name, self.lease_seconds, self.only)

    def perform(self, claim: Claim, threads: int = 1) -> None:
        """Computes and commits a slice. An error in it fails its job; one in the database is raised."""
        started = time.monotonic()
        with contextlib.suppress(NotFoundError), self._leased(claim) as lost:  # NotFound: the job was deleted
            if claim.starts_job:
                with self.database.write() as connection:
                    jobs.start(connection, claim.job_id)
            try:
                computed = self._compute(claim, threads, lost)
            except (DatabaseError, NotFoundError):
                raise
            except Exception as error:  # the same input would fail the same way on every worker
                computed = _failure(claim, error)
            self._commit_patiently(claim, computed, threads * (time.monotonic() - started))

    def _compute(self, claim: Claim, threads: int, lost: threading.Event) -> Computed:
        def is_interrupted() -> bool:
            return lost.is_set() or self.hurry.is_set()

        started = time.monotonic()
        assignment = Assignment(self.database, claim, threads, self.slice_seconds, is_interrupted)
        computed = kind_named(claim.job_kind).compute(assignment)
        self._lately.append(_Done(started, time.monotonic(), computed.evaluations))
        return computed

    def _commit_patiently(self, claim: Claim, computed: Computed, seconds: float) -> None:
        """Outlasts a restart of the database. A commit that got through unnoticed is not made twice."""
        deadline = time.monotonic() + self.lease_seconds
        while True:
            try:
                return self._commit(claim, computed, seconds)
            except DatabaseError:
                if time.monotonic() > deadline or self.hurry.wait(0.25):
                    raise

    def _commit(self, claim: Claim, computed: Computed, seconds: float) -> None:
        about = {"job": claim.job_id, "slice": claim.id, "kind": claim.kind, "seconds": round(seconds, 3)}
        with self.database.write() as connection:
            row = jobs.get(connection, claim.job_id, lock=True)
            if not (row.active and slices.release(connection, claim, computed.objectives)):
                logger.info("Dropped a slice that was taken back", extra=about)
                return
            time_now = now(connection)
            # Averaging keeps one disturbed measurement from changing how the work is cut.
            costs = [cost for cost in (row.cost, computed.cost) if cost]
            jobs.change(
                connection,
                row.id,
                needs_planning=True,
                served=row.served + seconds,
                seconds=row.seconds_at(time_now),
                clock_at=time_now,
                cost=sum(costs) / len(costs) if costs else None,
            )
            computed.save(connection)
        logger.info("Committed a slice", extra=about)

    @contextlib.contextmanager
    def _leased(self, claim: Claim) -> Iterator[threading.Event]:
        """Renews the lease until the block ends. The event is set if the claim is found to be lost."""
        ended, lost = threading.Event(), threading.Event()

        def renew() -> None:
            while not ended.wait(self.lease_seconds / 4):
                with contextlib.suppress(DatabaseError), self.database.write() as connection:
                    if not slices.renew(connection, claim, self.lease_seconds):
                        lost.set()

        threading.Thread(target=renew, name="maegeri-lease", daemon=True).start()
        try:
            yield lost
        finally:
            ended.set()


def _failure(claim: Claim, error: Exception) -> Computed:
    expected = isinstance(error, MaegeriError)
    reason = str(error) if expected else f"{type(error).__name__}: {error}"
    logger.log(
        logging.INFO if expected else logging.ERROR,
        "A slice failed",
        exc_info=error,
        extra={"job": claim.job_id},
    )
    return Computed(
        lambda connection: jobs.end(connection, jobs.get(connection, claim.job_id), State.FAILED, reason)
    )
