"""What a new job can take over from an earlier one."""

from itertools import zip_longest

import numpy as np
from sqlalchemy import Connection

from maegeri.errors import Fault, InputError, NotFoundError
from maegeri.optimization.job import Job
from maegeri.optimization.replaying import state_at
from maegeri.optimization.work import answers
from maegeri.optimization.work.stored import job_of
from maegeri.search.islands import start_region
from maegeri.search.region import Solution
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
        if earlier.space.size != job.space.size or job.space.levels not in (earlier.space.levels, None):
            sizes = [
                f"{space.size} genes of {space.levels or 'real'} levels"
                for space in (earlier.space, job.space)
            ]
            raise InputError(f"That job's genomes have {sizes[0]}, but this one's have {sizes[1]}.")
        for old, new in zip_longest(earlier.parameters, job.parameters):
            if not (old and new and (old.name, old.ends) == (new.name, new.ends)):
                raise InputError(
                    f"Both jobs must search '{(new or old).name}', in the same place and bounds."
                )
    except InputError as error:
        raise InputError([Fault("warm_start", str(error))]) from None

    # Whole genes become the real ones that excite as much.
    scale = 1 / (earlier.space.levels - 1) if earlier.space.levels and not job.space.levels else None
    for number in range(job.runs):
        olds = runs.load_regions(connection, earlier_id, earlier, number % earlier.runs)
        regions = {}
        for place, strategy in enumerate(job.regions):
            old_place = place % len(olds)
            # The best of all may have been set aside by a restart, so it joins the first region.
            genomes = np.array([*[best.genome] * (place == 0), *olds[old_place].genomes])
            genomes = genomes * scale if scale else genomes.astype(job.space.dtype)
            same_kind = strategy.strategy == earlier.regions[old_place].strategy
            regions[place] = start_region(job, number, place)
            regions[place].genomes = genomes
            regions[place].memory = dict(olds[old_place].memory) if same_kind else {}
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
