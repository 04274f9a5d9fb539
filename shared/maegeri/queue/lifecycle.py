"""Submitting, cancelling, resuming and deleting jobs."""

import logging
from typing import NamedTuple

from sqlalchemy import Connection

from maegeri.documents import Document
from maegeri.errors import BusyError, ConflictError
from maegeri.queue.registry import kind_named, kind_of
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database, take_turn
from maegeri.store.jobs import JobRow, State
from maegeri.version import Engine, engine

logger = logging.getLogger(__name__)


class Receipt(NamedTuple):
    """Tells a repeated request from a new one: the sender's idempotency key, and a hash of what it sent."""

    idempotency_key: str
    request_digest: str


def submit(
    database: Database, job: Document, receipt: Receipt | None = None, most_active: int | None = None
) -> str:
    """Stores a job for workers to find, and returns its id. A repeated request gets the first one's id."""
    kind = kind_of(job)
    warnings = kind.check(job)
    document = job.to_dict()
    with database.write() as connection:
        take_turn(connection, "queue")
        if receipt and (earlier := jobs.with_idempotency_key(connection, receipt.idempotency_key)):
            if earlier.request_digest != receipt.request_digest:
                raise ConflictError(f"This Idempotency-Key was used for another document, job {earlier.id}.")
            return str(earlier.id)
        _check_room(connection, most_active)
        request = receipt._asdict() if receipt else {}
        job_id = jobs.add(connection, kind.name, kind.stored_as, document, engine(), warnings, **request)
        kind.prepare(connection, job_id, job)
    logger.info("The job is queued", extra={"job": job_id})
    return job_id


def _check_room(connection: Connection, most_active: int | None) -> None:
    if most_active and sum(jobs.count_by_state(connection, jobs.ACTIVE).values()) >= most_active:
        raise BusyError(f"{most_active:,} jobs are queued or running, which is the limit. Try again later.")


def delete(database: Database, job_id: str) -> None:
    with database.write() as connection:
        jobs.remove(connection, jobs.get(connection, job_id, lock=True).id)
    logger.info("The job is deleted", extra={"job": job_id})


def cancel(database: Database, job_id: str) -> None:
    """Stops a job that is queued or running. It keeps all that it has found, and can be resumed."""
    with database.write() as connection:
        row = jobs.get(connection, job_id, lock=True)
        if row.active:
            jobs.end(connection, row, State.CANCELLED)


def resume(database: Database, job_id: str, stop: Stop | None = None, most_active: int | None = None) -> None:
    """Queues a job again, with any `stop` in place of its stop rules. Rules count from the job's start."""
    with database.write() as connection:
        row = jobs.get(connection, job_id, lock=True)
        if not kind_named(row.kind).reopen(connection, row, stop):
            return
        if not row.active:
            _check_room(connection, most_active)
        take_over(connection, row)


def take_over(connection: Connection, row: JobRow) -> None:
    """Queues a locked job for this engine.

    Work that others hold is taken back at once, so a killed process's leases need not run out first.
    """
    jobs.withdraw_work(connection, row.id)
    warnings = [*row.warnings, *_change_of_engine(row.engine)]
    # The time since the last commit of a killed process was not spent on the job.
    jobs.requeue(connection, row.id, engine=engine(), warnings=warnings, seconds=row.seconds)


def _change_of_engine(earlier: str) -> list[str]:
    if earlier == engine():
        return []
    if Engine.named(earlier).numerics == Engine.named(engine()).numerics:
        consequence = "with the same numerics"
    else:
        consequence = "so the result may differ from that of an unbroken run"
    return [f"Maegeri {earlier} began this job and {engine()} took it over, {consequence}."]
