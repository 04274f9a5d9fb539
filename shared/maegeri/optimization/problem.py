"""A task as a function from genomes to objectives."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.client.loading import JobSource, job_held, load_job
from maegeri.compiler.trace import Array
from maegeri.errors import InputError, quoted
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis
from maegeri.optimization.genome import Genome, checked_genomes
from maegeri.optimization.judge import Judge
from maegeri.optimization.replay import Replay, TermValue
from maegeri.optimization.replaying import Recorded, gait_of
from maegeri.optimization.robustness import robustness_of
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.search.fronts import Standings


class Problem:
    """A job's objective function, for use with any optimiser.

        problem = Problem(load_job("examples/static_thigh.yaml"))
        genomes = numpy.random.default_rng(1).integers(0, problem.levels, (1024, problem.size))
        best = genomes[problem.evaluate(genomes).argmin()]
        problem.replay(best).motion.save("best.csv")

    A genome has `size` genes. Each is a whole number below `levels` or, if that is None, a real
    number from 0 to 1.
    """

    def __init__(self, job: JobSource) -> None:
        """`job` is a search: its file, its dict, what `load_job` gives, or a `Result` of it."""
        job = job_held(job)
        job = load_job(job) if isinstance(job, Mapping | str | os.PathLike) else job
        if not isinstance(job, Task):
            raise TypeError(f"Problem takes a search, such as load_job returns, not a {type(job).__name__}.")
        self._judge = Judge(job)
        self._space = job.space
        self.size = self._space.size
        self.levels = self._space.levels

    def __repr__(self) -> str:
        return f"<Problem: {self.size} genes of {self.levels or 'real'} levels>"

    def evaluate(self, genomes: ArrayLike, draw: int | None = None) -> Array:
        """(n, size) -> (n,) objectives, on the calling thread. A candidate that diverges scores infinity.

        A genome's objective does not depend on the others in its batch. Eight cost as much as one. Nothing
        is drawn, unless `draw` is the number of a generation whose draws the job's own search would meet.
        A trade-off gives (n, objectives).
        """
        genomes = checked_genomes(genomes, self._space)
        task = self._judge.task
        if draw is None and task.objectives:
            return Standings.of(self._judge.standings(genomes)).objectives
        if draw is None:
            return self._judge.as_stated(genomes)
        if not task.draws:
            raise InputError("draw: The job has no `draws`.")
        if not isinstance(draw, int | np.integer) or not 0 <= draw < 2**53:
            raise InputError(f"draw: It should be a whole number from 0 up, not {quoted(draw)}.")
        return self._judge.under_draws(genomes, np.full(len(genomes), draw), getattr(task, "seed", 1), run=0)

    def replay(self, genome: ArrayLike) -> Replay:
        """Simulates one genome of shape (size,) at `fine` accuracy, keeping every channel."""
        return replay_of(self._judge, checked_genomes([genome], self._space)[0])


def replay_of(judge: Judge, genome: NDArray[Any]) -> Replay:
    task = judge.task
    recorded = judge.recorder(genome)
    motion, verified = recorded.motion, recorded.objective
    terms = []
    if math.isfinite(verified):
        for term, name, value in zip(task.terms, task.term_names, recorded.values, strict=True):
            terms.append(TermValue(term.kind, term.weight, value, name))
    gait = _asked_gait(task, motion)
    measures = _measures(recorded, gait)
    robustness = robustness_of(judge, genome, _doing(gait))
    warnings = verdict(Genome(task).task_with(genome), motion, verified, measures, robustness)
    return Replay(verified, measures, terms, robustness, motion, warnings)


def measures_of(task: Task, recorded: Recorded) -> dict[str, float]:
    """Those that a result gives."""
    return _measures(recorded, _asked_gait(task, recorded.motion))


def _asked_gait(task: Task, motion: Motion) -> GaitAnalysis | None:
    return gait_of(task, motion) if any(term.kind == "gait" for term in task.terms) else None


def _measures(recorded: Recorded, gait: GaitAnalysis | None) -> dict[str, float]:
    if not math.isfinite(recorded.objective):
        return {}
    of_terms = {name: value for name, value in recorded.measures.items() if math.isfinite(value)}
    return of_terms | (gait.summary() if gait else {})


def _doing(gait: GaitAnalysis | None) -> str:
    if gait is None:
        return "stays up"
    return "runs" if gait.is_a_run else "walks"
