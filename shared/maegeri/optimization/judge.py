"""Scoring genomes under draws and nudges: for the search, for the choice of its answer, and afterwards."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.optimization.conditions import Conditions, Purpose, stream
from maegeri.optimization.replaying import Recorder
from maegeri.optimization.scoring import Scorer, Scores, Scoring
from maegeri.optimization.task import Task
from maegeri.search.noisy import Draws

Sharing = Callable[[Scorer], Scoring]
"""Has others help with what a scorer would do alone."""


class _Kernels:
    """Those of `fine` accuracy are compiled only if they are needed."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.as_searched = Scorer(task, task.accuracy)

    @cached_property
    def at_fine(self) -> Scorer:
        return self.as_searched if self._task.accuracy == "fine" else Scorer(self._task, "fine")

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self._task)


class Judge:
    """Holds a task's kernels, and scores on the calling thread."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.conditions = Conditions(task)
        self._kernels = _Kernels(task)
        self._shared: Sharing = lambda scorer: scorer

    def sharing(self, shared: Sharing) -> "Judge":
        """One with the same kernels, which has help with each batch."""
        judge = copy.copy(self)
        judge._shared = shared
        return judge

    @property
    def as_searched(self) -> Scoring:
        return self._shared(self._kernels.as_searched)

    @property
    def at_fine(self) -> Scoring:
        return self._shared(self._kernels.at_fine)

    @property
    def recorder(self) -> Recorder:
        return self._kernels.recorder

    def as_stated(self, genomes: NDArray[Any]) -> Array:
        """(n, genes) -> (n,) objectives, with nothing drawn."""
        return self.as_searched(genomes, self.conditions.as_stated(len(genomes))).objectives

    def standings(self, genomes: NDArray[Any]) -> Array:
        """(n, genes) -> the table of their `Standings` in a trade-off."""
        return self.as_searched(genomes, self.conditions.as_stated(len(genomes))).standings

    def under_draws(self, genomes: NDArray[Any], draws: Draws, seed: int, run: int) -> Array:
        """(n, genes) -> (n,) objectives, each under the job's `per_candidate` conditions of its own draw."""
        assert self.task.draws
        count = self.task.draws.per_candidate
        numbers, places = np.unique(draws, return_inverse=True)
        streams = [
            stream(seed, Purpose.AUDIT, -number) if number < 0 else stream(seed, Purpose.SEARCH, number, run)
            for number in numbers.tolist()
        ]
        conditions = np.array([self.conditions.drawn(rng, count) for rng in streams])[places]
        scores = self.as_searched(genomes.repeat(count, axis=0), np.concatenate(conditions))
        return self.combined(scores.objectives.reshape(len(genomes), count))

    def combined(self, objectives: Array) -> Array:
        """(..., per_candidate) -> (...): their mean or their worst, as the job asks."""
        assert self.task.draws
        return np.asarray(objectives.max(-1) if self.task.draws.combine == "worst" else objectives.mean(-1))


def each_under_each(scorer: Scoring, genomes: NDArray[Any], conditions: Array) -> Scores:
    """(n, genes) and (m, conditions) -> scores of shape (n, m)."""
    shape = len(genomes), len(conditions)
    scores = scorer(genomes.repeat(len(conditions), axis=0), np.tile(conditions, (len(genomes), 1)))
    standings = scores.standings.reshape(*shape, scores.standings.shape[1])
    return Scores(scores.objectives.reshape(shape), scores.completed.reshape(shape), standings)
