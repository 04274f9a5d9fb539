"""How far jobs have come. Nothing here grows with a job's length or with the number of stored jobs."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row

from maegeri.errors import StoredDataError
from maegeri.optimization.job import Job
from maegeri.optimization.work.cutting import usable_workers
from maegeri.optimization.work.stored import job_of
from maegeri.store import jobs, runs, trials
from maegeri.store.database import now
from maegeri.store.jobs import JobKind, JobRow, State


@dataclass(frozen=True)
class Summary:
    id: str
    kind: JobKind
    name: str
    state: State
    created: str
    evaluations: int
    best_objective: float | None
    error: str | None


@dataclass(frozen=True)
class RunProgress:
    epoch: int
    evaluations: int
    best_objective: float | None
    stopped_by: str | None
    regions: list[float | None]  # each one's best since the last restart


@dataclass(frozen=True)
class Progress:
    """`seconds_left` is the most that the stop rules allow at the present `rate`, if they set a limit."""

    id: str
    state: State
    evaluations: int
    best_objective: float | None
    seconds: float
    rate: float | None  # evaluations per second
    seconds_left: float | None
    usable_workers: int
    runs: list[RunProgress]
    warnings: list[str]
    error: str | None
    trials: list[bool] = field(default_factory=list)  # of inverse kinematics: whether each is solved

    @property
    def active(self) -> bool:
        return self.state in jobs.ACTIVE


def list_jobs(
    connection: Connection, limit: int | None = None, before: int | None = None, state: State | None = None
) -> dict[int, Summary]:
    """Jobs by their numbers, newest first."""
    return {row.number: _summary(row) for row in jobs.summaries(connection, limit, before, state)}


def summary_of(connection: Connection, job_id: str) -> Summary:
    [row] = jobs.summaries(connection, limit=1, before=jobs.get(connection, job_id).number + 1)
    return _summary(row)


def _summary(row: Row[Any]) -> Summary:
    return Summary(
        id=row.id,
        kind=JobKind(row.kind),
        name=row.name,
        state=State(row.state),
        created=datetime.fromtimestamp(row.created_at, UTC).isoformat(timespec="seconds"),
        evaluations=int(row.evaluations or 0),
        best_objective=_least(row.best_in_regions, row.best_at_barriers),
        error=row.error,
    )


def progress_of(connection: Connection, job_id: str) -> Progress:
    row = jobs.get(connection, job_id)
    if row.kind == JobKind.IK:
        return _ik_progress(connection, row)
    try:
        job = job_of(connection, row)
    except StoredDataError as error:
        return _unreadable_progress(connection, row, error)
    saved, regions = runs.run_rows(connection, job_id), runs.region_rows(connection, job_id)
    each_run = []
    for number in range(job.runs):
        own = [regions.get((number, place)) for place in range(len(job.regions))]
        bests = [region.best_objective if region else None for region in own]
        run = saved.get(number)
        epoch, stopped_by, best = (run.epoch, run.stopped_by, run.best_objective) if run else (0, None, None)
        spent = sum(region.evaluations for region in own if region)
        each_run.append(RunProgress(epoch, spent, _least(best, *bests), stopped_by, bests))

    evaluations = sum(each.evaluations for each in each_run)
    going = [run for run in each_run if not run.stopped_by]
    rate = evaluations / row.seconds if evaluations and row.seconds else None
    seconds = row.seconds_at(now(connection))
    return Progress(
        id=job_id,
        state=State(row.state),
        evaluations=evaluations,
        best_objective=_least(*(run.best_objective for run in each_run)),
        seconds=seconds,
        rate=rate,
        seconds_left=_seconds_left(job, going, rate, seconds) if row.active else 0.0,
        usable_workers=max(1, len(going) * usable_workers(job, row.cost)) if row.active else 0,
        runs=each_run,
        warnings=row.warnings,
        error=row.error,
    )


def _unreadable_progress(connection: Connection, row: JobRow, error: StoredDataError) -> Progress:
    """What can be told of a job without its document."""
    summary = summary_of(connection, row.id)
    return Progress(
        id=row.id,
        state=summary.state,
        evaluations=summary.evaluations,
        best_objective=summary.best_objective,
        seconds=row.seconds,
        rate=None,
        seconds_left=None,
        usable_workers=0,
        runs=[],
        warnings=[str(error), *row.warnings],
        error=row.error,
    )


def _ik_progress(connection: Connection, row: JobRow) -> Progress:
    solved, seconds = trials.solved(connection, row.id), row.seconds_at(now(connection))
    left = solved.count(False) if row.active else 0
    seconds_left = left * seconds / max(sum(solved), 1) if any(solved) or not left else None
    return Progress(
        row.id,
        State(row.state),
        0,
        None,
        seconds,
        None,
        seconds_left,
        left,
        [],
        row.warnings,
        row.error,
        solved,
    )


def _seconds_left(job: Job, going: list[RunProgress], rate: float | None, seconds: float) -> float | None:
    budget = _least(job.stop.evaluations, job.stop.generations and job.stop.generations * job.population)
    by_budget = sum(max(0, budget - run.evaluations) for run in going) / rate if budget and rate else None
    return _least(by_budget, job.stop.seconds and max(0.0, job.stop.seconds - seconds))


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)
