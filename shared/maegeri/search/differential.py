"""Differential evolution."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Number
from maegeri.search.population import MAX_REGION_SIZE, PopulationStrategy
from maegeri.search.region import Genomes, Objectives, Region, Space

Fraction = Annotated[Number, Field(gt=0, le=1)]


class Differential(PopulationStrategy):
    """A region that is searched by differential evolution, which needs real genes.

    It is DE/current-to-pbest/1/bin, with fixed settings and no archive. Each member x is challenged by x +
    F·(leader − x) + F·(a − b), where a and b are any two members.
    """

    strategy: Literal["de"] = "de"
    """`de` selects this strategy."""

    size: Annotated[Count, Field(ge=4, le=MAX_REGION_SIZE)] = 64
    scale: Annotated[Number, Field(gt=0, le=2)] = 0.6
    """The mean of the factor F. Each challenger draws its own, from 0.5 to 1.5 times this."""

    crossover: Fraction = 0.9
    """The chance that a gene takes the challenger's new value, and does not keep the member's."""

    leaders: Fraction = 0.2
    """The best share of the population, from which each challenger's leader is drawn."""

    def ask(self, region: Region, space: Space) -> Genomes:
        if not len(region.objectives):
            return self.founders(region, space)
        rng, x, size = region.rng, region.genomes, self.size
        leader = x[rng.integers(max(1, round(self.leaders * size)), size=size)]
        a = rng.integers(size, size=size)
        b = (a + rng.integers(1, size, size)) % size
        f = self.scale * rng.uniform(0.5, 1.5, (size, 1))
        crossed = rng.random(x.shape) < self.crossover
        crossed[np.arange(size), rng.integers(space.size, size=size)] = True
        return np.where(crossed, np.clip(x + f * (leader - x + x[a] - x[b]), 0, 1), x)

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        if len(region.objectives):
            wins = objectives <= region.objectives
            candidates = np.where(wins[:, None], candidates, region.genomes)
            objectives = np.where(wins, objectives, region.objectives)
        order = objectives.argsort(kind="stable")
        region.settle(candidates[order], objectives[order])
        region.generation += 1
