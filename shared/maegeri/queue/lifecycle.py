"""Submitting, cancelling, resuming, sharing and deleting jobs."""

import logging
from typing import Any, NamedTuple

from sqlalchemy import Connection

from maegeri.documents import Document
from maegeri.errors import ConflictError, JobError
from maegeri.queue.quotas import NO_QUOTAS, Quotas
from maegeri.queue.registry import kind_named, kind_of
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database, take_turn
from maegeri.store.jobs import JobRow, Receipt, State
from maegeri.version import Engine, engine

logger = logging.getLogger(__name__)


class Checked(NamedTuple):
    """A job that workers can do, what to warn its user of, and how it was `asked` of a server."""

    job: Document
    warnings: list[str]
    asked: dict[str, Any] | None = None


def submit(database: Database, job: Document) -> str:
    return enqueue(database, checked(job))


def checked(job: Document) -> Checked:
    """The part of submitting that may take long. It changes nothing, so it can be stopped at any time."""
    return Checked(job, kind_of(job).check(job))


def enqueue(
    database: Database, accepted: Checked, receipt: Receipt | None = None, quotas: Quotas = NO_QUOTAS
) -> str:
    """Stores a job for workers to find, and returns its id. A repeated request gets the first one's id."""
    job, warnings, asked = accepted
    kind = kind_of(job)
    document = job.to_dict()
    with database.write() as connection:
        take_turn(connection, "queue")
        if receipt and (earlier := jobs.with_idempotency_key(connection, receipt.idempotency_key)):
            if earlier.request_digest != receipt.request_digest:
                raise ConflictError(f"This Idempotency-Key was used for another document, job {earlier.id}.")
            return str(earlier.id)
        quotas.require_room_for_a_job(connection)
        job_id = jobs.add(connection, kind.name, kind.stored_as, document, engine(), warnings, receipt)
        if asked:
            jobs.keep_as_asked(connection, job_id, asked)
        kind.prepare(connection, job_id, job)
        quotas.check_storage(connection)
    logger.info("The job is queued", extra={"job": job_id})
    return job_id


def delete(database: Database, job_id: str) -> None:
    with database.delete() as connection:
        row, _ = jobs.lock_family(connection, job_id)
        _require_no_parent(row, "deleted")
        jobs.remove(connection, row.id)
    logger.info("The job is deleted", extra={"job": job_id})


def share(database: Database, job_id: str, shared: bool) -> None:
    with database.write() as connection:
        row, _ = jobs.lock_family(connection, job_id)
        _require_no_parent(row, "shared")
        jobs.set_shared(connection, row.id, shared)


def _require_no_parent(row: JobRow, done: str) -> None:
    if row.parent:
        raise JobError(f"Job {row.id} is a part of job {row.parent}, and is {done} only with that.")


def cancel(database: Database, job_id: str) -> None:
    """Stops a job that is queued or running. It keeps all that it has found, and can be resumed."""
    # The second round finds a child that was added during the first. After that, none can be.
    for _ in range(2):
        with database.write() as connection:
            row, own_children = jobs.lock_family(connection, job_id)
            for member in [*own_children, row]:
                if member.active:
                    jobs.end(connection, member, State.CANCELLED)


def resume(database: Database, job_id: str, stop: Stop | None = None, quotas: Quotas = NO_QUOTAS) -> None:
    """Queues a job again, with any `stop` in place of its stop rules. Rules count from the job's start."""
    with database.write() as connection:
        take_turn(connection, "queue")
        row, own_children = jobs.lock_family(connection, job_id)
        unfinished = [child for child in own_children if child.active or child.state == State.CANCELLED]
        if not (kind_named(row.kind).reopen(connection, row, stop) or unfinished):
            return
        if not row.active:
            quotas.require_room_for_a_job(connection)
            quotas.check_storage(connection)
        for member in [*unfinished, row]:
            take_over(connection, member)


def take_over(connection: Connection, row: JobRow) -> None:
    """Queues a locked job for this engine.

    Work that others hold is taken back at once, so a killed process's leases need not run out first.
    """
    jobs.withdraw_work(connection, row.id)
    warnings = [*row.warnings, *_change_of_engine(row.engine)]
    # The time since the last commit of a killed process was not spent on the job.
    jobs.requeue(connection, row, engine=engine(), warnings=warnings, seconds=row.seconds)


def _change_of_engine(earlier: str) -> list[str]:
    if earlier == engine():
        return []
    if Engine.named(earlier).numerics == Engine.named(engine()).numerics:
        consequence = "with the same numerics"
    else:
        consequence = "so the result may differ from that of an unbroken run"
    return [f"Maegeri {earlier} began this job and {engine()} took it over, {consequence}."]
