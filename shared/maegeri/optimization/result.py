"""What a job has found."""

import json
import math
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from maegeri.errors import JobError
from maegeri.formats.motion import Motion, csv_text, mot_text
from maegeri.formats.saving import save_together
from maegeri.optimization.genome import Genome
from maegeri.optimization.job import Job
from maegeri.optimization.replay import Robustness, TermValue
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.optimization.view.page import search_view
from maegeri.optimization.work import replays
from maegeri.optimization.work.stored import job_of, problem_of
from maegeri.queue.progress import progress_of
from maegeri.report.page import View
from maegeri.store import history, jobs, runs
from maegeri.store.database import Database
from maegeri.store.history import Epoch, Migrant
from maegeri.store.values import finite_or_none

RESULT_FORMAT = 1
# The search's objective and the verified one agree if they differ by no more than the sum of these.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 0.05, 0.002


@dataclass(frozen=True)
class Best:
    """`verified_objective` and `measures` are from a replay at `fine` accuracy; None if that diverged."""

    objective: float
    verified_objective: float | None
    genome: list[int | float]
    measures: dict[str, float]
    terms: list[TermValue]
    robustness: Robustness
    outcome: str
    run: int
    parameters: dict[str, float]


@dataclass(frozen=True)
class RunResult:
    evaluations: int
    generations: int
    stopped_by: str | None
    objective: float | None


@dataclass(frozen=True)
class Findings:
    """The content of `result.json`. `evaluations` counts all runs; `stopped_by` is that of the best run."""

    format: int
    id: str
    name: str
    state: str
    stopped_by: str | None
    evaluations: int
    seconds: float
    seed: int
    engine: str
    best: Best
    runs: list[RunResult]
    warnings: list[str]


@dataclass(frozen=True)
class Result(Findings):
    """A job's findings, with the `job`, the best `motion`, and the best run's `history` and `migrants`."""

    job: Job = field(repr=False)
    motion: Motion = field(repr=False, compare=False)
    history: list[Epoch] = field(repr=False)
    migrants: list[Migrant] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return asdict(Findings(**{name: getattr(self, name) for name in Findings.__annotations__}))

    def report(self) -> str:
        """One HTML page that needs no network."""
        return view_of(self).page()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, `motion.csv`, `motion.mot` and `report.html` into a folder: all, or none."""
        texts = {
            "motion.csv": csv_text(self.motion),
            "motion.mot": mot_text(self.motion),
            "report.html": self.report(),
            "result.json": json.dumps(self.to_dict(), indent=2) + "\n",
        }
        save_together({Path(folder, name): text for name, text in texts.items()})


def view_of(result: Result) -> View:
    return search_view(
        result.to_dict(), result.job, result.job, result.motion, result.history, result.migrants
    )


def result_of(database: Database, job_id: str) -> Result:
    """The best so far. Unless the job has finished with it, it is replayed here and now."""
    with database.read() as connection:
        row, progress = jobs.get(connection, job_id), progress_of(connection, job_id)
        job = job_of(connection, row)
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
        stopped_by=progress.runs[number].stopped_by,
        evaluations=progress.evaluations,
        seconds=round(progress.seconds, 3),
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
            for run in progress.runs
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
