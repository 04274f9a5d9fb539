"""A stored search's result: its best solution so far, replayed and judged."""

from dataclasses import replace

from maegeri.errors import JobError
from maegeri.optimization.genome import Genome
from maegeri.optimization.result import RESULT_FORMAT, Best, Result, RunResult
from maegeri.optimization.work import answers
from maegeri.optimization.work.doubts import doubts_of
from maegeri.optimization.work.progress import progress_of_runs
from maegeri.optimization.work.stored import job_of, judge_of
from maegeri.store import history, jobs
from maegeri.store.database import Database, now
from maegeri.store.values import finite_or_none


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
        answer = answers.stored_answer(connection, row, best)
        members = answers.members_of(connection, job_id, job) if job.objectives and not answer else None
        epochs = history.epochs(connection, job_id, job, best.run)
        migrants = history.migrants(connection, job_id, best.run)
    if answer is None:
        judge = judge_of(row, job)
        answer = answers.of_a_trade_off(judge, members) if members else answers.replayed(judge, best)

    number, solution = answer.found
    replay = answer.replay
    warnings = [*answer.doubts_of_front, *doubts_of(job, solution, replay, each_run), *row.warnings]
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
            solution.objective,
            finite_or_none(replay.objective),
            solution.genome.tolist(),
            replay.measures,
            terms,
            replay.robustness,
            str(replay.motion.outcome),
            number,
            Genome(job).parameters(solution.genome),
            job.parameter_labels,
        ),
        runs=[
            RunResult(run.evaluations, run.epoch * job.migration.interval, run.stopped_by, run.best_objective)
            for run in each_run
        ],
        warnings=list(dict.fromkeys(warnings)),
        front=list(answer.front),
        job=job,
        motion=replay.motion,
        history=epochs,
        migrants=migrants,
    )
