"""The coordinator: it passes barriers, plans the next slices and takes back lost ones.

It keeps nothing in memory and acts only while it holds a job's lock, so several may run at once.
"""

import contextlib
import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row

from maegeri.errors import DatabaseError, NotFoundError, StoredDataError
from maegeri.optimization.work.cutting import choose_cut, share_bounds
from maegeri.optimization.work.stored import job_of
from maegeri.search.islands import advance
from maegeri.store import history, jobs, runs, slices
from maegeri.store.database import Database, now
from maegeri.store.jobs import JobKind, JobRow, State
from maegeri.store.slices import Kind
from maegeri.version import engine

MOST_LOSSES = 5
_JOBS_PER_ROUND = 32  # between rounds, workers are told of the slices planned so far
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Coordinator:
    """Coordinates every job of this engine, or the job `only`."""

    database: Database
    only: str | None = None

    def plan(self, workers: int = 1) -> bool:
        """Plans jobs that have news, which share `workers` between them. Returns whether more have news."""
        with self.database.read() as connection:
            job_ids = jobs.awaiting_plans(connection, engine(), _JOBS_PER_ROUND, self.only)
            if job_ids and workers > 1:
                workers //= max(1, sum(jobs.count_by_state(connection, jobs.ACTIVE).values()))
        for job_id in job_ids:
            try:
                with self.database.write() as connection:
                    if (row := jobs.get(connection, job_id, lock=True)).active and row.engine == engine():
                        _plan(connection, row, workers)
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

    def _fail(self, job_id: str, reason: str) -> None:
        with contextlib.suppress(NotFoundError), self.database.write() as connection:
            jobs.end(connection, jobs.get(connection, job_id, lock=True), State.FAILED, reason)


def _plan(connection: Connection, row: JobRow, workers: int) -> None:
    if row.kind == JobKind.IK:
        from maegeri.ik.job import plan_trials  # a search need not wait for this import

        plan_trials(connection, row)
    else:
        _Planner(connection, row, workers).plan()


class _Planner:
    """Brings one locked search up to date."""

    def __init__(self, connection: Connection, row: JobRow, workers: int) -> None:
        self._connection, self._row, self._workers = connection, row, workers
        self._job = job_of(connection, row)

    def plan(self) -> None:
        connection, job_id = self._connection, self._row.id
        jobs.change(connection, job_id, needs_planning=False)
        outstanding: dict[int | None, list[Row[Any]]] = defaultdict(list)
        for work in slices.of_job(connection, job_id):
            outstanding[work.run].append(work)
        saved, regions = runs.run_rows(connection, job_id), runs.region_rows(connection, job_id)
        going = [
            number for number in range(self._job.runs) if not (number in saved and saved[number].stopped_by)
        ]
        self._workers = max(1, self._workers // max(1, len(going)))

        still_going = False
        for number in going:
            places = range(len(self._job.regions))
            generations = [regions[number, p].generation if (number, p) in regions else 0 for p in places]
            epoch = saved[number].epoch if number in saved else 0
            still_going |= self._plan_run(number, epoch, generations, outstanding[number])
        if not still_going and not outstanding[None]:
            self._add(Kind.REPLAY)

    def _plan_run(self, number: int, epoch: int, generations: list[int], outstanding: list[Row[Any]]) -> bool:
        """Gives every idle region its next work. Returns whether the run goes on."""
        if any(work.kind == Kind.EPOCHS for work in outstanding):
            return True
        busy = {work.region for work in outstanding if not work.done}
        for place in {work.region for work in outstanding} - busy:
            self._end_generation(number, place)
            generations[place] += 1

        interval = self._job.migration.interval
        if min(generations) == (epoch + 1) * interval:
            if not self._pass_barrier(number):
                return False
            epoch += 1
        idle = [p for p, done in enumerate(generations) if done < (epoch + 1) * interval and p not in busy]
        cut = choose_cut(self._job, self._row.cost, self._workers)
        if cut is Kind.EPOCHS and not busy:
            self._add(Kind.EPOCHS, number)
            return True
        for place in idle:
            if cut is Kind.SHARE:
                self._share_generation(number, place)
            else:
                self._add(Kind.REGION, number, place)
        return True

    def _pass_barrier(self, number: int) -> bool:
        connection, job_id, job = self._connection, self._row.id, self._job
        run, regions = (
            runs.load_run(connection, job_id, job, number),
            runs.load_regions(connection, job_id, job, number),
        )
        barrier = advance(job, run, list(regions.values()), self._row.seconds_at(now(connection)))
        runs.save_run(connection, job_id, number, run)
        runs.save_regions(connection, job_id, job, number, regions)
        history.append(connection, job_id, job, number, [barrier])
        return run.stopped_by is None

    def _share_generation(self, number: int, place: int) -> None:
        connection, job_id, job = self._connection, self._row.id, self._job
        regions = runs.load_regions(connection, job_id, job, number, [place])
        candidates = job.regions[place].ask(regions[place], job.space)
        shares = np.split(candidates, share_bounds(job, place, self._row.cost or 0.0, self._workers))
        slices.add_shares(connection, job_id, number, place, shares)
        runs.save_regions(connection, job_id, job, number, regions)

    def _end_generation(self, number: int, place: int) -> None:
        connection, job_id, job = self._connection, self._row.id, self._job
        regions = runs.load_regions(connection, job_id, job, number, [place])
        candidates, objectives = zip(*slices.take_shares(connection, job_id, number, place), strict=True)
        job.regions[place].tell(regions[place], np.concatenate(candidates), np.concatenate(objectives))
        runs.save_regions(connection, job_id, job, number, regions)

    def _add(self, kind: Kind, run: int | None = None, region: int | None = None) -> None:
        slices.add(self._connection, self._row.id, kind, run, region)
