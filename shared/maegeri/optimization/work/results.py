"""A stored search's result: its best solution so far, replayed and judged."""

import math

from maegeri.errors import JobError
from maegeri.optimization.genome import Genome
from maegeri.optimization.result import RESULT_FORMAT, Best, Result, RunResult
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.optimization.work import replays
from maegeri.optimization.work.progress import progress_of_runs
from maegeri.optimization.work.stored import job_of, problem_of
from maegeri.store import history, jobs, runs
from maegeri.store.database import Database, now
from maegeri.store.values import finite_or_none

# The search's objective and the verified one agree if they differ by no more than the sum of these.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 0.05, 0.002


def result_of(database: Database, job_id: str) -> Result:
    """The best so far. Unless the job has finished with it, it is replayed here and now."""
    with database.read() as connection:
        row = jobs.get(connection, job_id)
        job = job_of(connection, row)
        each_run = progress_of_runs(connection, job_id, job)
        seconds = row.seconds_at(now(connection))
        if (best := runs.best_so_far(connection, job_id)) is None:
            raise JobError(
                f"Job {job_id} failed: {row.error}" if row.error else f"Job {job_id} has no solution yet."
            )
        number, (objective, genome) = best
        replay = replays.load(connection, job_id, genome)
        epochs = history.epochs(connection, job_id, job, number)
        migrants = history.migrants(connection, job_id, number)
    replay = replay or problem_of(job_id, job).replay(genome)
    # A stored replay is judged anew, so that older results get every warning too.
    solved = Genome(job).task_with(genome)
    faults = replay.warnings or verdict(solved, replay.motion, replay.objective, replay.measures)
    warnings = [*faults, *_disagreement(solved, objective, replay.objective), *row.warnings]
    return Result(
        format=RESULT_FORMAT,
        id=job_id,
        name=row.name,
        state=row.state,
        stopped_by=each_run[number].stopped_by,
        evaluations=sum(run.evaluations for run in each_run),
        seconds=round(seconds, 3),
        seed=job.seed,
        engine=row.engine,
        best=Best(
            objective,
            finite_or_none(replay.objective),
            genome.tolist(),
            replay.measures,
            replay.terms,
            replay.robustness,
            str(replay.motion.outcome),
            number,
            Genome(job).parameters(genome),
        ),
        runs=[
            RunResult(run.evaluations, run.epoch * job.migration.interval, run.stopped_by, run.best_objective)
            for run in each_run
        ],
        warnings=list(dict.fromkeys(warnings)),
        job=job,
        motion=replay.motion,
        history=epochs,
        migrants=migrants,
    )


def _disagreement(solved: Task, objective: float, verified: float) -> list[str]:
    tolerance = _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * abs(verified)
    if math.isinf(verified) or abs(verified - objective) <= tolerance or solved.start_warnings():
        return []
    return [
        f"The search at `{solved.accuracy}` accuracy scored the best solution {objective:.4g}, but at "
        f"`fine` it scores {verified:.4g}. Trust the second, and search at a finer accuracy if the "
        "difference matters."
    ]
