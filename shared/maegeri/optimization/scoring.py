"""Scoring batches of genomes at one accuracy, each under conditions of its own."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.stages import STAGE, run_in_stages, staged_kernel
from maegeri.compiler.trace import Array
from maegeri.model.parts import Accuracy
from maegeri.optimization.genome import Genome
from maegeri.optimization.objective import lane_parameter_names, trace_objective
from maegeri.optimization.task import Task
from maegeri.settings.folders import kernel_cache
from maegeri.simulation.accuracy import PRECISIONS

LANES = 16
# Muscle steps per call of the kernel, about a fifth of a second. It bounds the memory that a large
# batch takes, and lets Ctrl-C through.
_WORK_PER_CALL = 20_000_000
_LONGEST_CALL = 2048  # candidates; more would no longer fit the processor's cache


class Scores(NamedTuple):
    """Each has a row for each genome."""

    objectives: Array  # infinite where a movement diverged
    completed: NDArray[np.bool_]  # it neither fell nor diverged
    standings: Array  # the table of `Standings`; it has no columns unless the task is a trade-off


Scoring = Callable[[NDArray[Any], Array], Scores]
"""Of genomes (n, genes) under conditions (n, conditions)."""


class Scorer:
    def __init__(self, task: Task, accuracy: Accuracy) -> None:
        self._task = task
        self.accuracy: Accuracy = accuracy
        self._genome = Genome(task)
        self._kernel = Kernel.remembered(kernel_cache(), task.signature("search", accuracy), self._built)
        steps = STAGE if task.fall else self._kernel.steps
        affordable = _WORK_PER_CALL // (steps * len(task.model.inputs))
        self._per_call = LANES * max(1, min(affordable, _LONGEST_CALL) // LANES)

    def __call__(self, genomes: NDArray[Any], conditions: Array) -> Scores:
        """(n, genes) and (n, conditions). A genome's score does not depend on the others in its batch."""
        objectives = np.empty(len(genomes))
        ended = np.zeros(len(genomes))
        count = len(self._task.objectives)
        standings = np.empty((len(genomes), count + 1 if count else 0))
        for start in range(0, len(genomes), self._per_call):
            part = slice(start, start + self._per_call)
            inputs = self._genome.inputs(genomes[part])
            parameters = np.hstack([self._genome.values(genomes[part]), conditions[part]])
            if self._task.fall:
                objectives[part], ended[part], *standing = run_in_stages(self._kernel, inputs, parameters)
            else:
                (objectives[part], *standing), _ = self._kernel(inputs, parameters=parameters)
            if standing:
                standings[part] = np.column_stack(standing)
        return Scores(objectives, (ended == 0) & (objectives < np.inf), standings)

    def on_threads(self, threads: int, genomes: NDArray[Any], conditions: Array) -> Scores:
        """The same scores, from so many threads."""
        count = min(threads, math.ceil(len(genomes) / self._kernel.lanes))
        if count <= 1:
            return self(genomes, conditions)
        with ThreadPoolExecutor(count, thread_name_prefix="maegeri-helper") as pool:
            parts = pool.map(self, np.array_split(genomes, count), np.array_split(conditions, count))
            return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def _built(self) -> Kernel:
        traced = trace_objective(self._task, self.accuracy)
        movement = traced.movement
        options: dict[str, Any] = {
            "input_shape": movement.input_shape,
            "lane_parameters": lane_parameter_names(self._task),
            "precision": PRECISIONS[self.accuracy],
            "lanes": LANES,
            "cache_folder": kernel_cache(),
        }
        if self._task.fall:
            ended = movement.ending.ended
            return staged_kernel(movement.loop, [traced.objective, ended, *traced.standing], ended, **options)
        return Kernel(movement.loop, [traced.objective, *traced.standing], **options)
