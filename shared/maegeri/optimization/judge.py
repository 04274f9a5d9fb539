"""Scoring genomes under draws and nudges: for the search, for the choice of its answer, and afterwards."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.optimization.conditions import Conditions, Purpose, stream
from maegeri.optimization.replaying import Recorder
from maegeri.optimization.scoring import Scorer, Scores
from maegeri.optimization.task import Task
from maegeri.search.noisy import Draws


class Judge:
    """Holds a task's kernels. That of `fine` accuracy is compiled only if it is needed."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.conditions = Conditions(task)
        self.as_searched = Scorer(task, task.accuracy)

    @cached_property
    def at_fine(self) -> Scorer:
        if self.task.accuracy == "fine":
            return self.as_searched
        return Scorer(self.task, "fine")

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self.task)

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


def each_under_each(scorer: Scorer, genomes: NDArray[Any], conditions: Array) -> Scores:
    """(n, genes) and (m, conditions) -> scores of shape (n, m)."""
    shape = len(genomes), len(conditions)
    scores = scorer(genomes.repeat(len(conditions), axis=0), np.tile(conditions, (len(genomes), 1)))
    standings = scores.standings.reshape(*shape, scores.standings.shape[1])
    return Scores(scores.objectives.reshape(shape), scores.completed.reshape(shape), standings)
