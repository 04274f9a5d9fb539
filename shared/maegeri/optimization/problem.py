"""A task as a function from genomes to objectives."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.stages import STAGE, nudged_one_by_one, run_in_stages, staged_kernel
from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.gait.strides import gait_measures
from maegeri.mechanics.kinematics import Tree
from maegeri.optimization.genome import Genome
from maegeri.optimization.objective import trace_objective, trace_task
from maegeri.optimization.perturbing import nearby_genomes, pose_changes
from maegeri.optimization.replay import Replay, Robustness, TermValue
from maegeri.optimization.task import Task
from maegeri.optimization.verdict import verdict
from maegeri.settings.folders import kernel_cache
from maegeri.simulation.accuracy import PRECISIONS
from maegeri.simulation.recording import record, recorder
from maegeri.simulation.thinning import MAX_STORED_VALUES, fitting_interval

_LANES = 16
_OBJECTIVE = "the objective"  # among a replay's results, beside its terms and measures
# Muscle steps per call of the kernel, about a fifth of a second. It bounds the memory that a large
# batch takes, and lets Ctrl-C through.
_WORK_PER_CALL = 20_000_000
_LONGEST_CALL = 2048  # candidates; more would no longer fit the processor's cache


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
        self._task, self._genome = job, Genome(job)
        self._cache_folder = kernel_cache()
        self.size = job.genome_size
        self.levels = job.space.levels

        self._kernel = Kernel.remembered(self._cache_folder, job.signature("search"), self._search_kernel)
        affordable = _WORK_PER_CALL // ((STAGE if job.fall else self._kernel.steps) * len(job.model.inputs))
        self._per_call = _LANES * max(1, min(affordable, _LONGEST_CALL) // _LANES)

    def evaluate(self, genomes: ArrayLike) -> Array:
        """(n, size) -> (n,) objectives, on the calling thread. A candidate that diverges scores infinity.

        A genome's objective does not depend on the others in its batch. Sixteen cost as much as one.
        """
        genomes = self._checked(genomes)
        objectives = np.empty(len(genomes))
        for start in range(0, len(genomes), self._per_call):
            part = slice(start, start + self._per_call)
            objectives[part] = self._score(genomes[part])
        return objectives

    def replay(self, genome: ArrayLike) -> Replay:
        """Simulates one genome of shape (size,) at `fine` accuracy, keeping every channel."""
        genomes = self._checked([genome])
        task = self._task
        solved = self._genome.task_with(genomes[0])
        [inputs] = self._genome.inputs(genomes).astype(float)
        [parameters] = self._genome.values(genomes)
        scenario = solved.scenario(task.waveform("fine"), "fine")
        interval = fitting_interval(scenario, MAX_STORED_VALUES)
        recording = record(self._recorder, scenario, inputs, parameters, interval)
        motion = Motion.of(task.model, recording.channels, recording.outcome)
        robustness = self._robustness(genomes)

        results = dict(recording.results)
        verified = results.pop(_OBJECTIVE)
        if not math.isfinite(verified):
            return Replay(verified, {}, [], robustness, motion, verdict(solved, motion, verified, {}))
        terms = [
            TermValue(term.kind, term.weight, results.pop(_term_key(index)))
            for index, term in enumerate(task.objective)
        ]
        measures = {name: value for name, value in results.items() if math.isfinite(value)}
        if any(term.kind == "gait" for term in task.objective):
            measures |= gait_measures(task.model, motion)
        return Replay(
            verified, measures, terms, robustness, motion, verdict(solved, motion, verified, measures)
        )

    def _search_kernel(self) -> Kernel:
        traced = trace_objective(self._task, self._task.accuracy)
        movement = traced.movement
        options: dict[str, Any] = {
            "input_shape": movement.input_shape,
            "lane_parameters": self._task.parameter_names,
            "precision": PRECISIONS[self._task.accuracy],
            "lanes": _LANES,
            "adjustable": movement.nudges,
            "cache_folder": self._cache_folder,
        }
        if self._task.fall:
            return staged_kernel(movement.loop, traced.objective, movement.ending.ended, **options)
        return Kernel(movement.loop, [traced.objective], **options)

    def _score(self, genomes: NDArray[Any], nudges: Array | None = None) -> NDArray[Any]:
        """(n,) objectives. `nudges`, (n, free coordinates), change where each genome starts."""
        inputs = self._genome.inputs(genomes)
        parameters = self._genome.values(genomes)
        if self._task.fall:
            return run_in_stages(self._kernel, inputs, parameters, nudges)
        if nudges is None:
            [objectives], _ = self._kernel(inputs, parameters=parameters)
            return np.asarray(objectives)
        return nudged_one_by_one(self._kernel, inputs, parameters, nudges).ravel()

    @cached_property
    def _recorder(self) -> Kernel:
        def build() -> Kernel:
            traced = trace_objective(self._task, "fine")
            terms = {_term_key(index): value for index, value in enumerate(traced.values)}
            results = {_OBJECTIVE: traced.objective} | terms | traced.measures
            return recorder(traced.movement, self._cache_folder, results, self._task.parameter_names)

        return Kernel.remembered(self._cache_folder, self._task.signature("replay"), build)

    def _robustness(self, genomes: NDArray[Any]) -> Robustness:
        rng = np.random.default_rng(0)
        by_genome = self.evaluate(nearby_genomes(genomes[0], self._task.space, rng)).tolist()
        nudges = pose_changes(Tree(self._task.model), rng)
        by_start = self._score(genomes.repeat(len(nudges), axis=0), nudges).tolist()
        [unchanged], *changed = (
            [value if math.isfinite(value) else None for value in values]
            for values in (self.evaluate(genomes).tolist(), by_genome, by_start)
        )
        return Robustness(unchanged, *changed)

    def _checked(self, genomes: Any) -> NDArray[Any]:
        try:
            array = np.asarray(genomes)
        except ValueError:
            raise InputError(f"Every genome should have {self.size} genes.") from None
        if array.ndim != 2 or array.shape[1] != self.size or array.dtype.kind not in "biuf":
            raise InputError(
                f"Genomes should be numbers of shape (n, {self.size}), not {array.dtype} {array.shape}."
            )
        if self.levels is None:
            genes, wrong, valid = array, ~((array >= 0) & (array <= 1)), "a number from 0 to 1"
        elif array.dtype == np.uint8 and array.max(initial=0) < self.levels:
            return array
        else:
            with np.errstate(invalid="ignore"):
                genes = array.astype(np.uint8)
            wrong, valid = (
                (genes != array) | (genes > self.levels - 1),
                f"a whole number from 0 to {self.levels - 1}",
            )
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(f"genomes[{row}, {column}] is {array[row, column]}; a gene is {valid}.")
        return genes


def _term_key(index: int) -> str:
    return f"term {index}"


def state_at(task: Task, genome: NDArray[Any], time: float) -> dict[str, float]:
    """The whole state of the body and its muscles at a time of a genome's movement, at `fine` accuracy."""
    movement = trace_task(task, "fine", until=max(time, 1e-8))
    ending = movement.ending
    kernel = Kernel(
        movement.loop,
        [ending.sound, movement.at_end(movement.grid.times), ending.ended, *movement.state.values()],
        input_shape=movement.input_shape,
        lane_parameters=task.parameter_names,
        cache_folder=kernel_cache(),
    )
    decoding = Genome(task)
    results, _ = kernel(decoding.inputs(genome[None]), parameters=decoding.values(genome[None]))
    sound, lasted, ended, *values = results[:, 0].tolist()
    if ended and lasted < time:
        raise InputError(f"That movement ends after {lasted:.3f} s. Give an earlier `time`.")
    if not sound:
        raise InputError(f"The movement diverges before {time:g} s.")
    return dict(zip(movement.state, values, strict=True))
