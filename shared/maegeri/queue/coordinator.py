"""The coordinator: it has jobs' next slices planned, takes back lost ones, and takes over abandoned jobs.

It keeps nothing in memory and acts only while it holds a job's lock, so several may run at once.
"""

import contextlib
import logging
from dataclasses import dataclass

from sqlalchemy import Connection

from maegeri.errors import DatabaseError, NotFoundError, StoredDataError
from maegeri.queue.attendance import Attendance, is_earlier
from maegeri.queue.lifecycle import take_over
from maegeri.queue.registry import kind_named
from maegeri.store import jobs, slices
from maegeri.store.database import Database
from maegeri.store.jobs import JobRow, State
from maegeri.version import engine

MOST_LOSSES = 5
_JOBS_PER_ROUND = 32  # between rounds, workers are told of the slices planned so far
_TAKEOVERS_PER_SWEEP = 200  # so that a long backlog does not hold up planning
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Coordinator:
    """Coordinates every job of this engine, or the job `only` and its children."""

    database: Database
    only: str | None = None

    def plan(self, workers: int = 1) -> bool:
        """Plans jobs that have news, which share `workers` between them. Returns whether more have news."""
        with self.database.read() as connection:
            job_ids = jobs.awaiting_plans(connection, engine(), _JOBS_PER_ROUND, self.only)
            shares = _Shares(connection, workers) if job_ids and workers > 1 else None
        for job_id in job_ids:
            try:
                with self.database.write() as connection:
                    row = jobs.get(connection, job_id, lock=True)
                    if row.active and row.engine == engine():
                        jobs.change(connection, job_id, needs_planning=False)
                        kind_named(row.kind).plan(connection, row, shares.of(row) if shares else workers)
            except NotFoundError:
                continue  # deleted meanwhile
            except DatabaseError:
                raise
            except StoredDataError as error:
                self._fail(job_id, str(error))
            except Exception as error:  # one job's fault must not stop the others
                logger.exception("Planning failed", extra={"job": job_id})
                self._fail(job_id, f"Planning failed: {type(error).__name__}: {error}")
        return len(job_ids) == _JOBS_PER_ROUND

    def reclaim_lost(self) -> None:
        """Queues again the slices whose leases ran out, and fails a job with one that keeps being lost."""
        with self.database.read() as connection:
            job_ids = slices.jobs_with_lapsed_leases(connection, self.only)
        for job_id in job_ids:
            with contextlib.suppress(NotFoundError), self.database.write() as connection:
                row = jobs.get(connection, job_id, lock=True)
                for lost in slices.reclaim(connection, job_id):
                    logger.warning("Took back a lost slice", extra={"job": job_id, "worker": lost.worker})
                    if lost.losses >= MOST_LOSSES:
                        reason = (
                            f"The same slice of work ({lost.kind}) lost its worker {lost.losses} times, last "
                            f"{lost.worker}. It may be killing them, for example by running out of memory."
                        )
                        jobs.end(connection, row, State.FAILED, reason)

    def take_over_abandoned(self) -> None:
        """Queues for this engine the unfinished jobs of earlier ones that have no process left."""
        with self.database.read() as connection:
            attendance = Attendance(connection)
            earlier = filter(is_earlier, jobs.engines_of_active(connection))
            gone = [name for name in earlier if not attendance.has_processes(name)]
            job_ids = jobs.active_of_engines(connection, gone, _TAKEOVERS_PER_SWEEP) if gone else []
        for job_id in job_ids:
            with contextlib.suppress(NotFoundError), self.database.write() as connection:
                row = jobs.get(connection, job_id, lock=True)
                if Attendance(connection, only=job_id).is_abandoned(row):
                    logger.info("Taking the job over", extra={"job": job_id, "from": row.engine})
                    take_over(connection, row)

    def _fail(self, job_id: str, reason: str) -> None:
        with contextlib.suppress(NotFoundError), self.database.write() as connection:
            jobs.end(connection, jobs.get(connection, job_id, lock=True), State.FAILED, reason)


class _Shares:
    """Workers are shared between people first, then between each one's jobs, then between their children."""

    def __init__(self, connection: Connection, workers: int) -> None:
        self._workers = workers
        self._by_owner = jobs.active_by_owner(connection)
        self._by_parent = jobs.active_by_parent(connection)

    def of(self, row: JobRow) -> int:
        siblings = self._by_parent[row.parent] if row.parent else 1
        return self._workers // max(1, len(self._by_owner) * self._by_owner[row.owner] * siblings)
