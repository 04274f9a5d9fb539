"""Submitting, cancelling and resuming jobs."""

from maegeri.jobs.description import Job
from maegeri.jobs.stored import job_of
from maegeri.problem.problem import check_feasible
from maegeri.search.stopping import Stop
from maegeri.store import jobs, runs
from maegeri.store.database import Database
from maegeri.store.jobs import State
from maegeri.version import engine


def submit(database: Database, job: Job) -> str:
    """Stores a job for workers to find, and returns its id."""
    check_feasible(job)
    with database.write() as connection:
        return jobs.add(connection, job.to_dict(), engine())


def cancel(database: Database, job_id: str) -> None:
    """Stops a job that is queued or running. It keeps all that it has found, and can be resumed."""
    with database.write() as connection:
        if (row := jobs.get(connection, job_id, lock=True)).active:
            jobs.end(connection, row, State.CANCELLED)


def resume(database: Database, job_id: str, stop: Stop | None = None) -> None:
    """Queues a job again, with `stop` in place of its stop rules if given. Rules count from the job's start.

    Work that others hold is taken back at once, so a killed process's leases need not run out first.
    """
    with database.write() as connection:
        row = jobs.get(connection, job_id, lock=True)
        job = job_of(connection, row)
        stop = stop or job.stop
        if row.state == State.FINISHED and stop == job.stop:
            return
        jobs.end(connection, row, State.CANCELLED)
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
            connection, job_id, stop=stop.to_dict(), engine=engine(), warnings=warnings, seconds=row.seconds
        )
