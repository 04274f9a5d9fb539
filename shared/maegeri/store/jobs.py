"""Queries on whole jobs. Whoever changes anything of a job locks its row first."""

import re
import secrets
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from maegeri.errors import DatabaseError, NotFoundError, quoted
from maegeri.store import tables
from maegeri.store.database import now
from maegeri.store.tables import best_solutions, documents, jobs, populations

DOCUMENT_FORMAT = 1


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"


ACTIVE = (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class JobRow:
    """The columns that `tables.jobs` describes."""

    number: int
    id: str
    name: str
    state: str
    error: str | None
    engine: str
    stop: dict[str, Any]
    warnings: list[str]
    created_at: float
    seconds: float
    clock_at: float | None
    served: float
    cost: float | None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    def seconds_at(self, time: float) -> float:
        """How long the job has been running by then, pauses left out."""
        return self.seconds + (0.0 if self.clock_at is None else max(0.0, time - self.clock_at))


_COLUMNS = [jobs.c[field.name] for field in fields(JobRow)]


def add(connection: Connection, document: dict[str, Any], engine: str, **request: str | None) -> str:
    """Queues a job and returns its id. `request` may give its `idempotency_key` and `request_digest`."""
    job_id = secrets.token_hex(8)
    described = {
        "id": job_id,
        "name": document["name"],
        "engine": engine,
        "stop": document["stop"],
        "warnings": [],
    }
    started = {"created_at": now(connection), "seconds": 0.0}
    connection.execute(insert(jobs), described | started | request | _queued(connection))
    connection.execute(insert(documents), {"job_id": job_id, "format": DOCUMENT_FORMAT, "document": document})
    return job_id


def requeue(connection: Connection, job_id: str, **changes: Any) -> None:
    change(connection, job_id, error=None, clock_at=None, **_queued(connection), **changes)


def _queued(connection: Connection) -> dict[str, Any]:
    # A newcomer starts level with the least-served job, or it would have every worker until it caught up.
    level = connection.scalar(select(func.min(jobs.c.served)).where(jobs.c.state.in_(ACTIVE)))
    return {"state": State.QUEUED, "needs_planning": True, "served": level or 0.0}


def get(connection: Connection, job_id: str, lock: bool = False) -> JobRow:
    # NO KEY UPDATE, since the stronger lock would also hold up inserts of the job's other rows.
    query = select(*_COLUMNS).where(jobs.c.id == job_id)
    query = query.with_for_update(key_share=True) if lock else query
    row = connection.execute(query).first() if re.fullmatch("[0-9a-f]{16}", job_id) else None
    if row is None:
        raise NotFoundError(f"There is no job {quoted(job_id)}.")
    return JobRow(*row)


def document(connection: Connection, job_id: str) -> dict[str, Any]:
    row = connection.execute(select(documents).where(documents.c.job_id == job_id)).one()
    if row.format > DOCUMENT_FORMAT:
        raise DatabaseError(f"Job {job_id} is from a newer Maegeri. Upgrade this installation.")
    return dict(row.document)


def change(connection: Connection, job_id: str, **values: Any) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job_id), values)


def start(connection: Connection, job_id: str) -> None:
    """Marks a queued job as running, and starts its clock."""
    queued = update(jobs).where(jobs.c.id == job_id, jobs.c.state == State.QUEUED)
    connection.execute(queued, {"state": State.RUNNING, "clock_at": now(connection)})


def end(connection: Connection, job: JobRow, state: State, error: str | None = None) -> None:
    """Stops the job's clock and withdraws its work, so that whatever is still being computed is dropped."""
    seconds = job.seconds_at(now(connection))
    change(connection, job.id, state=state, error=error, seconds=seconds, clock_at=None, needs_planning=False)
    # Shares stay: their region has drawn them already, and needs them if the job is resumed.
    own = tables.slices.c.job_id == job.id
    connection.execute(delete(tables.slices).where(own, tables.slices.c.candidates.is_(None)))
    connection.execute(
        update(tables.slices).where(own).values(token=tables.slices.c.token + 1, lease_until=None, losses=0)
    )


def remove(connection: Connection, job_id: str) -> None:
    connection.execute(delete(jobs).where(jobs.c.id == job_id))


def awaiting_plans(connection: Connection, engine: str, only: str | None = None) -> list[str]:
    query = select(jobs.c.id).where(jobs.c.state.in_(ACTIVE), jobs.c.needs_planning, jobs.c.engine == engine)
    return list(
        connection.scalars((query.where(jobs.c.id == only) if only else query).order_by(jobs.c.number))
    )


def summaries(connection: Connection, *conditions: Any, limit: int | None = None) -> list[Row[Any]]:
    """The jobs that meet `conditions`, newest first, with their `evaluations` and best objectives."""

    def over(table: Any, value: Any, label: str) -> Any:
        return select(value).where(table.c.job_id == jobs.c.id).scalar_subquery().label(label)

    query = select(
        *(jobs.c[name] for name in ("number", "id", "name", "state", "error", "created_at")),
        over(populations, func.sum(populations.c.evaluations), "evaluations"),
        over(populations, func.min(populations.c.best_objective), "best_in_regions"),
        over(best_solutions, func.min(best_solutions.c.objective), "best_at_barriers"),
    )
    return list(connection.execute(query.where(*conditions).order_by(jobs.c.number.desc()).limit(limit)))
