"""How far jobs have come. Nothing here grows with a job's length or with the number of stored jobs."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row

from maegeri.errors import StoredDataError
from maegeri.queue.attendance import Attendance
from maegeri.queue.progress import Progress, Summary, least
from maegeri.queue.registry import kind_named
from maegeri.store import jobs
from maegeri.store.database import now
from maegeri.store.jobs import State
from maegeri.version import engine


def list_jobs(
    connection: Connection, limit: int | None = None, before: int | None = None, state: State | None = None
) -> dict[int, Summary]:
    """Jobs by their numbers, newest first."""
    attendance = Attendance(connection)
    return {row.number: _summary(row, attendance) for row in jobs.summaries(connection, limit, before, state)}


def summary_of(connection: Connection, job_id: str) -> Summary:
    [row] = jobs.summaries(connection, limit=1, before=jobs.get(connection, job_id).number + 1)
    return _summary(row, Attendance(connection, only=job_id))


def _summary(row: Row[Any], attendance: Attendance) -> Summary:
    return Summary(
        id=row.id,
        kind=row.kind,
        name=row.name,
        state=State(row.state),
        created=datetime.fromtimestamp(row.created_at, UTC).isoformat(timespec="seconds"),
        evaluations=int(row.evaluations or 0),
        best_objective=least(row.best_in_regions, row.best_at_barriers),
        error=row.error,
        waiting_for=attendance.waiting_for(jobs.row_of(row)),
    )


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
