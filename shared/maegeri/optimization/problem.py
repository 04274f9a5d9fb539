"""A task as a function from genomes to objectives."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.compiler.trace import Array
from maegeri.errors import InputError, quoted
from maegeri.gait.analysis import GaitAnalysis
from maegeri.optimization.genome import Genome, checked_genomes
from maegeri.optimization.judge import Judge
from maegeri.optimization.replay import Replay, TermValue
from maegeri.optimization.replaying import gait_of, record_genome
from maegeri.optimization.robustness import robustness_of
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict


class Problem:
    """A job's objective function, for use with any optimiser.

        problem = Problem(load_job("examples/static_thigh.yaml"))
        genomes = numpy.random.default_rng(1).integers(0, problem.levels, (1024, problem.size))
        best = genomes[problem.evaluate(genomes).argmin()]
        problem.replay(best).motion.save("best.csv")

    A genome has `size` genes. Each is a whole number below `levels` or, if that is None, a real
    number from 0 to 1.
    """

    def __init__(self, job: Task) -> None:
        if not isinstance(job, Task):
            raise TypeError(f"Problem takes the job that load_job returns, not a {type(job).__name__}.")
        self._judge = Judge(job)
        self._space = job.space
        self.size = self._space.size
        self.levels = self._space.levels

    def evaluate(self, genomes: ArrayLike, draw: int | None = None) -> Array:
        """(n, size) -> (n,) objectives, on the calling thread. A candidate that diverges scores infinity.

        A genome's objective does not depend on the others in its batch. Sixteen cost as much as one. Nothing
        is drawn, unless `draw` is the number of a generation whose draws the job's own search would meet.
        """
        genomes = checked_genomes(genomes, self._space)
        if draw is None:
            return self._judge.as_stated(genomes)
        task = self._judge.task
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
    motion, verified, values, measured = record_genome(task, genome)
    terms = []
    measures = {}
    gait = gait_of(task, motion) if any(term.kind == "gait" for term in task.objective) else None
    if math.isfinite(verified):
        for term, name, value in zip(task.objective, task.term_names, values, strict=True):
            terms.append(TermValue(term.kind, term.weight, value, name))
        measures = {name: value for name, value in measured.items() if math.isfinite(value)}
        measures |= gait.summary() if gait else {}
    robustness = robustness_of(judge, genome, _doing(gait))
    warnings = verdict(Genome(task).task_with(genome), motion, verified, measures, robustness)
    return Replay(verified, measures, terms, robustness, motion, warnings)


def _doing(gait: GaitAnalysis | None) -> str:
    if gait is None:
        return "stays up"
    return "runs" if gait.is_a_run else "walks"
