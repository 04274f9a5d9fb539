"""A worker claims a slice, watches over it while it is computed, and commits if the claim still holds."""

import contextlib
import logging
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from maegeri.errors import DatabaseError, MaegeriError, NotFoundError, UnwritableError
from maegeri.isolation.limits import Limits
from maegeri.isolation.process import ProcessLostError
from maegeri.queue.kind import SLICE_SECONDS, Assignment, Computed
from maegeri.queue.lease import Lease
from maegeri.queue.workplaces import Threads, Workplace
from maegeri.settings.environment import Settings
from maegeri.store import jobs, people, slices
from maegeri.store.database import Database, now
from maegeri.store.jobs import State
from maegeri.store.processes import Rates, own_name
from maegeri.store.slices import Claim
from maegeri.version import engine

_RATE_SECONDS = 6.0
_MOST_SLICES_REMEMBERED = 2000
_WATCH_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # for a slice that was taken back to end by itself, which spares its process
_RETRY_SECONDS = 0.25
_LONGEST_FOR_A_PLAN = 0.25
_PLAN_POLL_SECONDS = 0.005
logger = logging.getLogger(__name__)


def slice_limits(settings: Settings) -> Limits:
    return Limits("slice", settings.max_slice_seconds, settings.max_slice_megabytes)


class _Done(NamedTuple):
    """A computed slice, by the monotonic clock."""

    start: float
    end: float
    evaluations: int
    frames: int


@dataclass(frozen=True)
class Worker:
    """Works on any job of this engine, or on the job `only` and its children. Threads may share one."""

    database: Database
    lease_seconds: float
    slice_seconds: float = SLICE_SECONDS
    only: str | None = None
    workplace: Workplace = field(default_factory=Threads)
    limits: Limits | None = None
    name: str = field(default_factory=own_name)
    hurry: threading.Event = field(default_factory=threading.Event)  # set: commit at the next generation
    _lately: deque[_Done] = field(default_factory=lambda: deque(maxlen=_MOST_SLICES_REMEMBERED))

    def rates(self) -> Rates:
        """Over the slices that ended in the last few seconds."""
        recent = [done for done in list(self._lately) if done.end > time.monotonic() - _RATE_SECONDS]
        if not recent:
            return Rates()
        seconds = max(done.end for done in recent) - min(done.start for done in recent)
        seconds = max(seconds, _RATE_SECONDS / 2)  # one quick slice is no lasting rate
        return Rates(
            evaluations=sum(done.evaluations for done in recent) / seconds,
            frames=sum(done.frames for done in recent) / seconds,
        )

    def claim(self) -> Claim | None:
        with self.database.write() as connection:
            return slices.claim(connection, engine(), self.name, self.lease_seconds, self.only)

    def perform(self, claim: Claim, threads: int = 1) -> None:
        """Computes and commits a slice. An error in it fails its job; one in the database is raised."""
        started = time.monotonic()
        lease = Lease(self.database, claim, self.lease_seconds)
        with contextlib.suppress(NotFoundError):  # the job was deleted
            if claim.starts_job:
                with self.database.write() as connection:
                    jobs.start(connection, claim.job_id)
            try:
                computed = self._compute(claim, threads, lease)
            except (DatabaseError, NotFoundError):
                raise
            except ProcessLostError as error:  # as when a worker is killed, the lease will bring it back
                logger.warning("%s", error, extra={"job": claim.job_id})
                return
            except Exception as error:  # the same input would fail the same way on every worker
                computed = _failure(claim, error)
            if computed:
                self._commit_patiently(claim, computed, threads * (time.monotonic() - started), lease)

    def let_plan(self, job_id: str) -> None:
        """Waits briefly for the job's next slices, if other people have work for this worker meanwhile.

        Or else someone with a single job would lose their turn after every slice.
        """
        deadline = time.monotonic() + _LONGEST_FOR_A_PLAN
        while time.monotonic() < deadline:
            with self.database.read() as connection:
                if not jobs.awaits_plan_beside_other_people(connection, job_id):
                    return
            time.sleep(_PLAN_POLL_SECONDS)

    def _compute(self, claim: Claim, threads: int, lease: Lease) -> Computed | None:
        """None if the slice was taken back, and did not end when it was asked to."""
        started = time.monotonic()
        with self.workplace.begin(Assignment(self.database, claim, threads, self.slice_seconds)) as running:
            while not running.wait(_WATCH_SECONDS):
                if self.limits:
                    self.limits.check(running, time.monotonic() - started)
                lease.keep(running.is_compiling)
                if (lease.seconds_lost or 0.0) > _GRACE_SECONDS:
                    logger.info("Stopped a slice that was taken back", extra={"job": claim.job_id})
                    return None
                if lease.seconds_lost is not None or self.hurry.is_set():
                    running.interrupt()
            computed = running.answer()
        self._lately.append(_Done(started, time.monotonic(), computed.evaluations, computed.frames))
        return computed

    def _commit_patiently(self, claim: Claim, computed: Computed, seconds: float, lease: Lease) -> None:
        """Outlasts a restart of the database, and a full disk however long that takes to mend.

        A commit that got through unnoticed is not made twice.
        """
        deadline = time.monotonic() + self.lease_seconds
        while True:
            try:
                return self._commit(claim, computed, seconds)
            except DatabaseError as error:
                is_overdue = time.monotonic() > deadline and not isinstance(error, UnwritableError)
                if is_overdue or self.hurry.wait(_RETRY_SECONDS):
                    raise
                lease.keep()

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
            if row.parent:
                jobs.charge_parent(connection, row.parent, seconds, computed.cost)
            people.charge(connection, row.owner, seconds)  # last, since it holds up the owner's other commits
        logger.info("Committed a slice", extra=about)


def reason_for(error: Exception) -> str:
    """What a job that it fails tells its user."""
    return str(error) if isinstance(error, MaegeriError) else f"{type(error).__name__}: {error}"


def _failure(claim: Claim, error: Exception) -> Computed:
    expected = isinstance(error, MaegeriError)
    reason = reason_for(error)
    logger.log(
        logging.INFO if expected else logging.ERROR,
        "A slice failed",
        exc_info=error,
        extra={"job": claim.job_id},
    )
    return Computed(
        lambda connection: jobs.end(connection, jobs.get(connection, claim.job_id), State.FAILED, reason)
    )
