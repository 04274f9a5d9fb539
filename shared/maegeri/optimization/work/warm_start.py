"""What a new job can take over from an earlier one."""

import numpy as np
from sqlalchemy import Connection

from maegeri.errors import Fault, InputError, NotFoundError
from maegeri.optimization.carrying import Carrier
from maegeri.optimization.job import Job
from maegeri.optimization.replaying import state_at
from maegeri.optimization.work import answers
from maegeri.optimization.work.stored import job_of
from maegeri.search.cma import Cma
from maegeri.search.islands import start_region
from maegeri.search.region import Solution
from maegeri.search.specialist import champions_of
from maegeri.store import jobs, runs
from maegeri.store.database import Database


def state_of(database: Database, job_id: str, time: float | None) -> dict[str, float]:
    """The whole state of a job's best movement so far, at a time or else at its end."""
    with database.read() as connection:
        job, best = stored_best(connection, job_id)
    if time is not None and time > job.duration:
        raise InputError(f"The time {time:g} s is beyond the end of that movement, {job.duration:g} s.")
    return state_at(job, best.genome, job.duration if time is None else time)


def warm_start(connection: Connection, job_id: str, job: Job, earlier_id: str) -> None:
    """Gives a new job's regions the populations and strategy state that the earlier job has now."""
    try:
        earlier, best = stored_best(connection, earlier_id)
        carrier = Carrier(earlier, job)
    except InputError as error:
        raise InputError([Fault("warm_start", str(error))]) from None

    for number in range(job.runs):
        olds = runs.load_regions(connection, earlier_id, earlier, number % earlier.runs)
        regions = {}
        for place, strategy in enumerate(job.regions):
            old = olds[place % len(olds)]
            # The best of all may have been set aside by a restart, so it joins the first region.
            best_of_all = [best.genome] if place == 0 else []
            genomes = np.array([*best_of_all, *champions_of(old), *old.genomes])
            region = regions[place] = start_region(job, number, place)
            region.genomes = carrier.genomes(genomes) if len(genomes) else genomes
            if isinstance(strategy, Cma) and Cma.has_distribution(old):
                if carrier.changes_nothing:
                    region.memory = Cma.distribution_of(old)
                else:
                    [centre] = carrier.fractions(strategy.centre(old)[None])
                    region.memory = strategy.inherited(old, centre, carrier.lineage, job.space)
        runs.save_regions(connection, job_id, job, number, regions)


def stored_best(connection: Connection, job_id: str) -> tuple[Job, Solution]:
    try:
        row = jobs.get(connection, job_id)
    except NotFoundError as error:
        raise InputError(f"{error} Give a stored job's id or, in a job file, its results' folder.") from None
    if row.kind != Job.model_fields["kind"].default:
        raise InputError(
            f"Job {job_id} is of the kind `{row.kind}`, and has no populations or best solution."
        )
    job = job_of(connection, row)
    if (best := answers.best_of(connection, row)) is None:
        raise InputError(f"Job {job_id} has no solution yet.")
    return job, best.solution
