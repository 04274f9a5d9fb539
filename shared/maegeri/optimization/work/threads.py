"""Threads that share the work inside one slice. The simulator releases the GIL; the strategies hold it."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self, TypeVar

import numpy as np

from maegeri.optimization.work.cutting import SMALLEST_PART
from maegeri.optimization.work.team import Team
from maegeri.search.islands import Evaluate, Island, evolve
from maegeri.search.region import Genomes, Objectives, Space

Part = TypeVar("Part")
Answer = TypeVar("Answer")
_LEAST_WORK = 2e-4  # seconds; handing a thread less costs more than it gains
_MOST_IMBALANCE = 1.15


class SliceThreads:
    """The calling thread and up to `threads` − 1 helpers, for candidates that take `cost` seconds each."""

    def __init__(
        self, threads: int, evaluate: Evaluate, space: Space, cost: float, team: Team | None
    ) -> None:
        """With a `team`, they score only their worker's part of each generation."""
        self._team = team
        self._threads, self._evaluate, self._space, self._cost = threads, evaluate, space, cost
        self._helpers = ThreadPoolExecutor(max(1, threads - 1), thread_name_prefix="maegeri-helper")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._helpers.shutdown()

    def evolve(self, islands: Sequence[Island], barrier: int, time_is_up: Callable[[], bool]) -> None:
        """Evolves regions to the generation `barrier`, or as far as time allows but at least by one."""

        def work(group: Sequence[Island], evaluate: Evaluate) -> None:
            while behind := [(strategy, region) for strategy, region in group if region.generation < barrier]:
                evolve(behind, self._space, evaluate)
                if time_is_up():
                    break

        if self._team:
            work(islands, partial(self._evaluate_with, self._team))
        elif groups := self._balanced_groups(islands):
            # With its own regions, a thread breeds while others simulate. They meet only at the barrier.
            self._map(lambda group: work(group, self._evaluate), groups)
        else:
            work(islands, self.evaluate)

    def evaluate(self, genomes: Genomes) -> Objectives:
        """Scores one batch on as many threads as it can keep busy."""
        most = min(math.ceil(len(genomes) / SMALLEST_PART), int(len(genomes) * self._cost / _LEAST_WORK))
        parts = np.array_split(genomes, max(1, min(self._threads, most)))
        return np.concatenate(self._map(self._evaluate, parts))

    def _evaluate_with(self, team: Team, genomes: Genomes) -> Objectives:
        [objectives] = team.computed("search", lambda part: [self.evaluate(part)], genomes)
        return objectives

    def _balanced_groups(self, islands: Sequence[Island]) -> list[list[Island]] | None:
        """A group of regions for each thread, or None if they cannot be made about equal."""
        groups: list[list[Island]] = [[] for _ in range(self._threads)]
        loads = [0] * self._threads
        for island in sorted(islands, key=lambda island: -island[0].size):
            lightest = loads.index(min(loads))
            groups[lightest].append(island)
            loads[lightest] += island[0].size
        if max(loads) * self._threads <= _MOST_IMBALANCE * sum(loads):
            return groups
        # With threads to spare, a region each is still best if its batch is too cheap to split.
        too_cheap = len(islands) > 1 and min(loads) == 0 and max(loads) * self._cost < 4 * _LEAST_WORK
        return [group for group in groups if group] if too_cheap else None

    def _map(self, function: Callable[[Part], Answer], parts: Sequence[Part]) -> list[Answer]:
        others = [self._helpers.submit(function, part) for part in parts[1:]]
        return [function(parts[0]), *(other.result() for other in others)]
