"""How far jobs have come. Nothing here grows with a job's length or with the number of stored jobs."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from maegeri.errors import StoredDataError, UnwritableError
from maegeri.queue.attendance import Attendance
from maegeri.queue.progress import Progress, Summary, least
from maegeri.queue.registry import kind_named
from maegeri.store import jobs, slices
from maegeri.store.database import Database, now
from maegeri.store.jobs import State
from maegeri.store.values import iso_time
from maegeri.version import engine


def list_jobs(
    connection: Connection,
    limit: int | None = None,
    before: int | None = None,
    state: State | None = None,
    parent: str | None = None,
    search: str | None = None,
) -> dict[int, Summary]:
    """Jobs by their numbers, newest first. Children are listed only under their `parent`."""
    attendance = Attendance(connection)
    parent_id = parent and jobs.get(connection, parent).id
    rows = jobs.summaries(connection, limit, before, state, parent_id, search)
    return {row.number: _summary(row, attendance) for row in rows}


def summary_of(connection: Connection, job_id: str) -> Summary:
    job = jobs.get(connection, job_id)
    [row] = jobs.summaries(connection, limit=1, before=job.number + 1, parent=job.parent)
    return _summary(row, Attendance(connection, only=job_id))


def _summary(row: Row[Any], attendance: Attendance) -> Summary:
    is_finished = row.state == State.FINISHED  # a job that has been resumed still has its earlier replay
    return Summary(
        id=row.id,
        kind=row.kind,
        name=row.name,
        state=State(row.state),
        created=iso_time(row.created_at),
        evaluations=int(row.evaluations or 0),
        best_objective=least(row.best_in_regions, row.best_at_barriers),
        error=row.error,
        waiting_for=attendance.waiting_for(jobs.row_of(row)),
        owner=row.owner or None,
        shared=row.shared,
        parent=row.parent,
        verified_objective=row.verified_objective if is_finished else None,
        outcome=row.outcome if is_finished else None,
    )


def progress_for_a_user(database: Database, job_id: str) -> Progress:
    """Also knows whether the database holds the job up, and promises no time while anything does."""
    with database.read() as connection:
        progress = progress_of(connection, job_id)
    if not progress.active:
        return progress
    stalled = replace(progress, rate=None, seconds_left=None)
    try:
        database.check_writable()
    except UnwritableError as error:
        return replace(stalled, waiting_for=f"its database. {str(error).removesuffix('.')}")
    # Another engine's job is told of as that engine left it, under a warning that it waits.
    return stalled if progress.waiting_for and progress.engine == engine() else progress


def progress_of(connection: Connection, job_id: str) -> Progress:
    row = jobs.get(connection, job_id)
    waiting_for = Attendance(connection, only=job_id).waiting_for(row)
    warnings = list(row.warnings)
    if waiting_for and row.engine != engine():
        warnings.insert(0, f"The job waits for {waiting_for}.")
    known = Progress(
        id=row.id,
        state=State(row.state),
        evaluations=0,
        best_objective=None,
        seconds=row.seconds_at(now(connection)),
        rate=None,
        seconds_left=None if row.active else 0.0,
        usable_workers=0,
        runs=[],
        warnings=warnings,
        error=row.error,
        kind=row.kind,
        name=row.name,
        engine=row.engine,
        waiting_for=waiting_for,
        compiling=row.active and slices.is_compiling(connection, job_id),
    )
    try:
        return kind_named(row.kind).progress(connection, row, known)
    except StoredDataError as error:
        summary = summary_of(connection, job_id)
        return replace(
            known,
            evaluations=summary.evaluations,
            best_objective=summary.best_objective,
            warnings=[str(error), *warnings],
        )
