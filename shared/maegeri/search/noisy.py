"""Searching when every generation is scored under other conditions, a new *draw*.

Scores then compare only within one draw. All regions of a run meet the same draw in the same generation, so
their scores still compare when they migrate. No strategy may lean on an older score, and none is any region's
best. Instead, each region names one genome before each barrier, and that is scored on the *audit*, a set of
draws that never changes and steers no strategy.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maegeri.search.cma import Cma
from maegeri.search.population import PopulationStrategy
from maegeri.search.region import NO_SOLUTION, Genomes, Objectives, Region, Solution, Space, Strategy

AUDIT_DRAWS = 16
Draws = NDArray[np.int_]
"""(n,). A generation's draw has that generation's number, and those of the audit count down from −1."""


def with_draws(genomes: Genomes, draws: Draws | int) -> Genomes:
    """Candidates that carry the number of their draw after their genes, to whichever worker scores them."""
    return np.column_stack([genomes, np.broadcast_to(draws, len(genomes))]).astype(float)


def genomes_and_draws(candidates: Genomes, dtype: type = np.float64) -> tuple[Genomes, Draws]:
    return candidates[:, :-1].astype(dtype), candidates[:, -1].astype(int)


@dataclass(frozen=True)
class Noisy:
    """A `strategy` under draws, for genomes of `space` and with a barrier every `interval` generations.

    Its candidates are the strategy's own, then any population that those compete with, then any audit.
    """

    strategy: Strategy
    space: Space
    interval: int

    @property
    def size(self) -> int:
        return self.strategy.size

    def ask(self, region: Region, space: Space) -> Genomes:
        proposed = self.strategy.ask(region, space)
        parts = [with_draws(proposed, region.generation)]
        if self._has_rivals(region):
            parts.append(with_draws(region.genomes, region.generation))
        if self._ends_an_epoch(region):
            nominee = np.tile(self._nominee(region, proposed), (AUDIT_DRAWS, 1))
            parts.append(with_draws(nominee, -1 - np.arange(AUDIT_DRAWS)))
        return np.concatenate(parts)

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        genomes, _ = genomes_and_draws(candidates, self.space.dtype)
        best = region.best
        if self._has_rivals(region):
            region.objectives = objectives[self.size : 2 * self.size]
        if self._ends_an_epoch(region):
            region.nominee = Solution(float(objectives[-AUDIT_DRAWS:].mean()), genomes[-1])
            best = min(best, region.nominee, key=lambda solution: solution.objective)
        region.best = NO_SOLUTION
        self.strategy.tell(region, genomes[: self.size], objectives[: self.size])
        region.best = best

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        return region.leaders(count)

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """They are measured against the region's latest generation, which met the same draw."""
        best = region.best
        region.best = Solution(float(region.objectives[0]), region.genomes[0])
        taken = self.strategy.receive(region, migrants)
        region.best = best
        return taken

    def _has_rivals(self, region: Region) -> bool:
        """Whether the region has members that can outlive a generation, and so must be scored anew."""
        return isinstance(self.strategy, PopulationStrategy) and len(region.objectives) > 0

    def _ends_an_epoch(self, region: Region) -> bool:
        return (region.generation + 1) % self.interval == 0

    def _nominee(self, region: Region, proposed: Genomes) -> Genomes:
        """The middle of a distribution is further from any edge than its luckiest sample."""
        if isinstance(self.strategy, Cma):
            return self.strategy.centre(region)
        nominee: Genomes = region.genomes[0] if len(region.objectives) else proposed[0]
        return nominee
