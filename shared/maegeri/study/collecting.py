"""A stored study's result, from what its child jobs have stored."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Row as Stored

from maegeri.optimization.work.answers import REPLAY
from maegeri.optimization.work.results import result_of
from maegeri.store import children, jobs
from maegeri.store.database import Database, now
from maegeri.store.jobs import State
from maegeri.study.design import Design, shown
from maegeri.study.movements import Recorded, movement_of, places_to_show
from maegeri.study.result import STUDY_FORMAT, StudyResult
from maegeri.study.rows import Row, warnings_of
from maegeri.study.work import study_of


def study_result(database: Database, job_id: str) -> StudyResult:
    """Rows that have not finished are there too, without figures."""
    with database.read() as connection:
        job = jobs.get(connection, job_id)
        design = study_of(connection, job).design
        outcomes = children.outcomes(connection, job_id)
        evaluations = children.evaluations(connection, job_id)
        seconds = job.seconds_at(now(connection))
    unopened = State.QUEUED if job.active else State.CANCELLED
    rows = []
    for place in range(design.size):
        row = Row(_values(design, place), design.seed(place), unopened)
        if stored := outcomes.get(place):
            row = replace(_filled(row, stored), evaluations=evaluations.get(stored.child, 0))
        rows.append(row)
    axes = [axis.name for axis in design.axes]
    return StudyResult(
        format=STUDY_FORMAT,
        kind="study",
        id=job_id,
        name=job.name,
        state=job.state,
        seconds=round(seconds, 3),
        evaluations=sum(evaluations.values()),
        varied=axes,
        rows=rows,
        warnings=warnings_of(rows, axes, job.warnings),
        movements=[
            movement_of(place, Recorded.of(result_of(database, outcomes[place].child)))
            for place in places_to_show(rows, axes)
        ],
    )


def _values(design: Design, place: int) -> dict[str, Any]:
    """With what a named condition changes."""
    values = design.values(place)
    changed = {path: value for path, value in design.changes(place) if path not in values}
    return values | {
        path: shown(value) if isinstance(value, list | dict) else value for path, value in changed.items()
    }


def _filled(row: Row, stored: Stored[Any]) -> Row:
    if stored.child is None:
        return replace(row, state=State.FAILED, error=stored.refusal)
    row = replace(
        row, state=stored.state, job=stored.child, error=stored.error, seconds=round(stored.seconds, 3)
    )
    if stored.state != State.FINISHED:
        return row
    with REPLAY.opened(stored.child, stored.findings) as findings:
        return replace(
            row,
            outcome=stored.outcome,
            objective=findings["objective"],
            verified_objective=stored.objective,
            measures=findings["measures"],
            warnings=list(dict.fromkeys([*findings["doubts"], *stored.warnings])),
        )
