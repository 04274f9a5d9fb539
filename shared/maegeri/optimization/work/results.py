"""A stored search's result: its best solution so far, replayed and judged."""

import math
from collections.abc import Sequence
from dataclasses import replace

from maegeri.errors import JobError
from maegeri.optimization.choosing import tolerance
from maegeri.optimization.genome import Genome
from maegeri.optimization.problem import replay_of
from maegeri.optimization.result import RESULT_FORMAT, Best, Result, RunResult
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.optimization.work import answers
from maegeri.optimization.work.progress import progress_of_runs
from maegeri.optimization.work.stored import job_of, judge_of
from maegeri.queue.progress import RunProgress
from maegeri.store import history, jobs
from maegeri.store.database import Database, now
from maegeri.store.values import finite_or_none, or_infinity


def result_of(database: Database, job_id: str) -> Result:
    """The answer of a finished job. Of any other it is the best so far, replayed here and now."""
    with database.read() as connection:
        row = jobs.get(connection, job_id)
        job = job_of(connection, row)
        each_run = progress_of_runs(connection, job_id, job)
        seconds = row.seconds_at(now(connection))
        if (best := answers.best_of(connection, row)) is None:
            raise JobError(
                f"Job {job_id} failed: {row.error}" if row.error else f"Job {job_id} has no solution yet."
            )
        number, (objective, genome) = best
        replay = answers.stored_replay(connection, job_id, genome)
        epochs = history.epochs(connection, job_id, job, number)
        migrants = history.migrants(connection, job_id, number)
    replay = replay or replay_of(judge_of(job_id, job), genome)
    # A stored replay is judged anew, so that older results get every warning too.
    solved = Genome(job).task_with(genome)
    faults = replay.warnings or verdict(
        solved, replay.motion, replay.objective, replay.measures, replay.robustness
    )
    # Under draws the search's objective is a mean over those, which the verified one need not match.
    as_stated = or_infinity(replay.robustness.unchanged) if job.draws else objective
    too_coarse = [
        *_disagreement(solved, as_stated, replay.objective),
        *_passed_over(job, each_run, objective),
    ]
    if too_coarse and solved.start_warnings():
        # A bad start, which is among the faults, sets the accuracies apart. A finer one would not mend it.
        too_coarse = []
    warnings = [*faults, *too_coarse, *row.warnings]
    terms = [replace(term, name=name) for term, name in zip(replay.terms, job.term_names, strict=False)]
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
            terms,
            replay.robustness,
            str(replay.motion.outcome),
            number,
            Genome(job).parameters(genome),
            job.parameter_labels,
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
    if math.isinf(verified) or abs(verified - objective) <= tolerance(verified):
        return []
    return [
        f"The search at `{solved.accuracy}` accuracy scored the best solution {objective:.4g}, but at "
        f"`fine` it scores {verified:.4g}. Trust the second, and search at a finer accuracy if the "
        "difference matters."
    ]


def _passed_over(task: Task, each_run: Sequence[RunProgress], objective: float) -> list[str]:
    """Without draws, the answer scores worse than the search's best only if that failed its verification."""
    best = min(or_infinity(run.best_objective) for run in each_run)
    if task.draws or objective - best <= tolerance(objective):
        return []
    return [
        f"The search at `{task.accuracy}` accuracy scored its best solution {best:.4g}, but at `fine` it "
        "scores worse or ends early. The answer is the finalist that does best there. A search at a finer "
        "accuracy, or with `draws`, may find a better one."
    ]
