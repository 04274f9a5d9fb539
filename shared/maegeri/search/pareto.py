"""The strategy for a trade-off between objectives: a genetic algorithm whose survivors are Pareto fronts."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from maegeri.documents import Count
from maegeri.search.folding import Array
from maegeri.search.fronts import Indices, Standings, preferred, spread_out, unbeaten
from maegeri.search.mutation import Mutation
from maegeri.search.population import PopulationStrategy
from maegeri.search.recombination import Recombination
from maegeri.search.region import USUAL_SPREAD, Genomes, Region, Solution, Space

MAX_PARETO_SIZE = 1024  # ranking compares every two members
_FROM_THE_MATE = 0.25  # the share of a child's real genes
_BLURRED, _BLUR = 0.5, 0.5  # the share of its real genes that move, and by how much of its parents' distance
_MUTATION_SPREADS = USUAL_SPREAD * np.array([1, 1, 0.3, 0.1, 0.03])  # each child draws one


class Pareto(PopulationStrategy):
    """A region of a trade-off that keeps a whole front, by the non-dominated sorting of NSGA-II.

    Each generation breeds `size` children, which compete with their parents for `size` places.
    """

    # It is told a table of `Standings` where other strategies are told objectives. The region's memory keeps
    # its members' table, and its `objectives` are their sums.

    strategy: Literal["pareto"] = "pareto"
    """`pareto` selects this strategy. In a trade-off it is the default for a region without an `aim`."""

    size: Annotated[Count, Field(ge=4, le=MAX_PARETO_SIZE)] = 32
    aim: None = None
    """Leave this out, since such a region pursues all objectives at once."""

    def ask(self, region: Region, space: Space) -> Genomes:
        if not len(region.objectives):
            return self.founders(region, space)
        parents = region.genomes[self._parents(region)]
        if space.levels is None:
            return _real_children(parents[0], parents[1], space, region.rng)
        children = Recombination(points=2).breed(parents, region.rng)[: self.size]
        Mutation(mutants=self.size // 2).apply(children, space, region.rng)
        return children

    def tell(self, region: Region, candidates: Genomes, objectives: Array) -> None:
        self._admit(region, candidates, objectives)
        region.generation += 1

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        """From all along its front."""
        standings = _standings_of(region)
        front = unbeaten(standings)
        leaving = front[spread_out(standings.objectives[front], count)]
        table = standings.table()
        return [Solution(float(region.objectives[k]), region.genomes[k], table[k]) for k in leaving]

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """They compete with its members as children do."""
        genomes = np.array([migrant.genome for migrant in migrants])
        return self._admit(region, genomes, np.array([migrant.standing for migrant in migrants]))

    def _parents(self, region: Region) -> Indices:
        """(2, size): each is the better of two members, and one of an earlier front is the better."""
        one, other = region.rng.integers(self.size, size=(2, 2, self.size))
        fronts = region.memory["fronts"]
        return np.asarray(np.where(fronts[other] < fronts[one], other, one))

    def _admit(self, region: Region, newcomers: Genomes, table: Array) -> list[bool]:
        """Returns which of the newcomers have won a place."""
        members = len(region.objectives)
        genomes = np.concatenate([region.genomes, newcomers]) if members else newcomers
        standings = Standings.of(np.concatenate([region.memory["standings"], table]) if members else table)
        survivors, fronts = preferred(standings, self.size)
        order = standings.at(survivors).sums.argsort(kind="stable")
        kept = standings.at(survivors[order])
        region.memory = {"standings": kept.table(), "fronts": fronts[order]}
        region.settle(genomes[survivors[order]], kept.sums)
        return list(np.isin(members + np.arange(len(newcomers)), survivors).tolist())


def _standings_of(region: Region) -> Standings:
    return Standings.of(region.memory["standings"])


def _real_children(parents: Genomes, mates: Genomes, space: Space, rng: np.random.Generator) -> Genomes:
    """Like NSGA-II's crossover and mutation, but without powers, whose last bits vary between processors."""
    shape = parents.shape
    mixed = np.where(rng.random(shape) < _FROM_THE_MATE, mates, parents)
    blur = (rng.random(shape) < _BLURRED) * rng.normal(0, _BLUR, shape) * (parents - mates)
    spreads = rng.choice(_MUTATION_SPREADS, (len(parents), 1)) * space.scales
    mutation = (rng.random(shape) < 1 / space.size) * rng.normal(0, spreads)
    return np.asarray(np.clip(mixed + blur + mutation, 0, 1))
