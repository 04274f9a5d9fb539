"""Submitting, cancelling, resuming and deleting jobs."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection

from maegeri.errors import BusyError, ConflictError
from maegeri.optimization.job import Job
from maegeri.optimization.objective import trace_replay
from maegeri.optimization.work.stored import job_of
from maegeri.optimization.work.warm_start import warm_start
from maegeri.search.stopping import Stop
from maegeri.store import formats, jobs, runs, trials
from maegeri.store.database import Database, take_turn
from maegeri.store.jobs import JobKind, State
from maegeri.version import engine

if TYPE_CHECKING:
    from maegeri.formats.markers.trial import Trial
    from maegeri.ik.job import IkJob

logger = logging.getLogger(__name__)


class Receipt(NamedTuple):
    """Tells a repeated request from a new one: the sender's idempotency key, and a hash of what it sent."""

    idempotency_key: str
    request_digest: str


def submit(
    database: Database, job: Job, receipt: Receipt | None = None, most_active: int | None = None
) -> str:
    """Stores a job for workers to find, and returns its id. A repeated request gets the first one's id."""
    trace_replay(job)  # what cannot be simulated is refused now, not by a worker

    def prepare(connection: Connection, job_id: str) -> None:
        if job.warm_start:
            warm_start(connection, job_id, job, job.warm_start)

    return _queue(
        database, JobKind.SEARCH, job.to_dict(), job.input_warnings(), prepare, receipt, most_active
    )


def submit_ik(
    database: Database,
    job: "IkJob",
    recordings: "list[Trial]",
    receipt: Receipt | None,
    most_active: int | None,
) -> str:
    """The same for inverse kinematics. The job keeps its own copy of the recordings."""

    def prepare(connection: Connection, job_id: str) -> None:
        for number, trial in enumerate(recordings):
            trials.add(connection, job_id, number, trial)

    return _queue(database, JobKind.IK, job.to_dict(), [], prepare, receipt, most_active)


def _queue(
    database: Database,
    kind: JobKind,
    document: dict[str, Any],
    warnings: list[str],
    prepare: Callable[[Connection, str], None],
    receipt: Receipt | None,
    most_active: int | None,
) -> str:
    with database.write() as connection:
        take_turn(connection, "queue")
        if receipt and (earlier := jobs.with_idempotency_key(connection, receipt.idempotency_key)):
            if earlier.request_digest != receipt.request_digest:
                raise ConflictError(f"This Idempotency-Key was used for another document, job {earlier.id}.")
            return str(earlier.id)
        _check_room(connection, most_active)
        job_id = jobs.add(
            connection, kind, document, engine(), warnings, **(receipt._asdict() if receipt else {})
        )
        prepare(connection, job_id)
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
        if (row := jobs.get(connection, job_id, lock=True)).active:
            jobs.end(connection, row, State.CANCELLED)


def resume(database: Database, job_id: str, stop: Stop | None = None, most_active: int | None = None) -> None:
    """Queues a job again, with `stop` in place of its stop rules if given. Rules count from the job's start.

    Work that others hold is taken back at once, so a killed process's leases need not run out first.
    """
    with database.write() as connection:
        row = jobs.get(connection, job_id, lock=True)
        if row.kind == JobKind.IK and stop is None:
            if row.state in (State.CANCELLED, State.FAILED):
                _check_room(connection, most_active)
                jobs.requeue(connection, job_id, engine=engine())
            return
        job = job_of(connection, row)
        stop = stop or job.stop
        if row.state == State.FINISHED and stop == job.stop:
            return
        if not row.active:
            _check_room(connection, most_active)
        jobs.withdraw_work(connection, job_id)
        for number, saved in runs.run_rows(connection, job_id).items():
            if saved.stopped_by:
                run = runs.load_run(connection, job_id, job, number)
                run.stopped_by = stop.rule_met(run.tally(job, row.seconds))
                runs.save_run(connection, job_id, number, run)
        warnings = list(row.warnings)
        if row.engine != engine():
            warnings.append(
                f"Maegeri {row.engine} began this job and {engine()} continued it, "
                "so the result may differ from that of an unbroken run."
            )
        # The time since the last commit of a killed process was not spent on the job.
        jobs.requeue(
            connection,
            job_id,
            stop=formats.STOP_RULES.stamped(stop.to_dict()),
            engine=engine(),
            warnings=warnings,
            seconds=row.seconds,
        )
