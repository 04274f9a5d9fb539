"""A task as a function from genomes to objectives."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.compiler.functions import absolute, where
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.model.model import Accuracy
from maegeri.physics.accuracy import PRECISIONS
from maegeri.physics.movement import Movement
from maegeri.physics.recording import check_recording_size, record
from maegeri.problem.task import Task
from maegeri.settings import load_settings

_LANES = 16
_MOST_TERM_STEPS = 10_000_000  # each term keeps a weight for every step
# Muscle steps per call of the kernel, about a fifth of a second. It bounds the memory that a large
# batch takes, and lets Ctrl-C through.
_WORK_PER_CALL = 20_000_000
_LONGEST_CALL = 2048  # candidates; more would no longer fit the processor's cache


@dataclass(frozen=True)
class Replay:
    """One genome simulated at `fine` accuracy. If it diverged, `objective` is infinite."""

    objective: float
    measures: dict[str, float]
    motion: Motion


class _Traced(NamedTuple):
    movement: Movement
    objective: Scalar
    measures: dict[str, Scalar]


class Problem:
    """A job's objective function, for use with any optimiser.

        problem = Problem(load_job("examples/static_thigh.yaml"))
        genomes = numpy.random.default_rng(1).integers(0, problem.levels, (1024, problem.size))
        best = genomes[problem.evaluate(genomes).argmin()]
        problem.replay(best).motion.save("best.csv")

    A genome has `size` genes, each a whole number below `levels`.
    """

    def __init__(self, job: Task) -> None:
        if not isinstance(job, Task):
            raise TypeError(f"Problem takes the job that load_job returns, not a {type(job).__name__}.")
        self._task = job
        self._cache_folder = load_settings().kernel_cache
        self.size = job.genome_size
        self.levels = job.encoding.levels

        movement, objective, _ = _trace(job, job.accuracy)
        self._kernel = Kernel(
            movement.loop,
            [objective],
            input_shape=movement.input_shape,
            precision=PRECISIONS[job.accuracy],
            lanes=_LANES,
            cache_folder=self._cache_folder,
        )
        affordable = _WORK_PER_CALL // (movement.loop.steps * len(job.model.muscles))
        self._per_call = _LANES * max(1, min(affordable, _LONGEST_CALL) // _LANES)

    def evaluate(self, genomes: ArrayLike) -> Array:
        """(n, size) -> (n,) objectives, on the calling thread. A candidate that diverges scores infinity.

        A genome's objective does not depend on the others in its batch. Sixteen cost as much as one.
        """
        genomes = self._checked(genomes)
        objectives = np.empty(len(genomes))
        for start in range(0, len(genomes), self._per_call):
            part = slice(start, start + self._per_call)
            objectives[part] = self._kernel(self._decode(genomes[part]))[0][0]
        return objectives

    def replay(self, genome: ArrayLike) -> Replay:
        """Simulates one genome of shape (size,) at `fine` accuracy, keeping every channel."""
        movement, objective, measures = self._fine
        inputs = self._decode(self._checked([genome]))[0].astype(float)
        recording = record(movement, inputs, self._cache_folder, [objective, *measures.values()])
        verified, *values = recording.results
        measured = {name: value for name, value in zip(measures, values, strict=True) if math.isfinite(value)}
        motion = Motion(recording.channels, self._task.model.coordinate_names, recording.outcome)
        return Replay(verified, measured if math.isfinite(verified) else {}, motion)

    @cached_property
    def _fine(self) -> _Traced:
        return _trace_replay(self._task)

    def _decode(self, genomes: NDArray[Any]) -> NDArray[Any]:
        return self._task.encoding.decode(genomes, len(self._task.model.muscles))

    def _checked(self, genomes: Any) -> NDArray[Any]:
        try:
            array = np.asarray(genomes)
        except ValueError:
            raise InputError(f"Every genome should have {self.size} genes.") from None
        if array.ndim != 2 or array.shape[1] != self.size or array.dtype.kind not in "biuf":
            raise InputError(
                f"Genomes should be numbers of shape (n, {self.size}), not {array.dtype} {array.shape}."
            )
        if array.dtype == np.uint8 and array.max(initial=0) < self.levels:
            return array
        with np.errstate(invalid="ignore"):
            genes = array.astype(np.uint8)
        if (wrong := (genes != array) | (genes > self.levels - 1)).any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(
                f"genomes[{row}, {column}] is {array[row, column]}; "
                f"a gene is a whole number from 0 to {self.levels - 1}."
            )
        return genes


def check_feasible(task: Task) -> None:
    """Raises `InputError` now, without compiling, if the task could not be simulated or replayed."""
    _trace_replay(task)


def _trace_replay(task: Task) -> _Traced:
    traced = _trace(task, "fine")
    check_recording_size(traced.movement)
    return traced


def _trace(task: Task, accuracy: Accuracy) -> _Traced:
    waveform = task.encoding.waveform(task.duration, accuracy)
    movement = Movement(task.model, task.initial, waveform, task.duration, accuracy)
    if movement.loop.steps * len(task.objective) > _MOST_TERM_STEPS:
        raise InputError(f"objective: Its terms times the steps pass the limit of {_MOST_TERM_STEPS:,}.")
    scores = [term.trace(movement) for term in task.objective]
    total: Scalar = sum(
        parameter(t.weight) * score.value for t, score in zip(task.objective, scores, strict=True)
    )
    usable = where(absolute(total) < math.inf, movement.sound, 0.0)

    # A measure that several terms report is told apart by its term's place in the objective.
    reported = Counter(name for score in scores for name in score.measures)
    measures = {
        name if reported[name] == 1 else f"{name}[{index}]": value
        for index, score in enumerate(scores)
        for name, value in score.measures.items()
    }
    return _Traced(movement, where(usable > 0.0, total, math.inf), measures)
