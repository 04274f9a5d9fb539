"""The genetic algorithm."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from maegeri.documents import Count, reject
from maegeri.search.mutation import Mutation
from maegeri.search.population import PopulationStrategy
from maegeri.search.recombination import Recombination
from maegeri.search.region import Genomes, Objectives, Region, Space
from maegeri.search.selection import Selection


class Genetic(PopulationStrategy):
    """A region that is searched by a genetic algorithm, for whole or real genes.

    Each generation breeds `size` children, which compete for `size` places with the best `elites`.
    """

    strategy: Literal["genetic"] = "genetic"
    """`genetic` selects this strategy. It is the default, except for a region of a trade-off that has no
    `aim`.
    """

    selection: Selection = Field(default_factory=Selection)
    """How parents are chosen. By default each is the better of two members that are drawn at random."""

    elites: Annotated[Count, Field(ge=0)] | None = None
    """How many of the best of the old population compete with the children. By default all of them do."""

    recombination: Recombination = Field(default_factory=Recombination)
    """How two parents make two children. By default they swap the stretch between two random cuts."""

    mutation: Mutation = Field(default_factory=Mutation)
    """How the children's genes change at random. By default about one gene of each child does."""

    @model_validator(mode="after")
    def _counts_fit_size(self) -> Self:
        for location, count in {
            ("elites",): self.elites,
            ("mutation", "mutants"): self.mutation.mutants,
        }.items():
            if count is not None and count > self.size:
                reject(location, f"This should be from 0 to the region's size, {self.size}, not {count}.")
        return self

    def ask(self, region: Region, space: Space) -> Genomes:
        if not len(region.objectives):
            return self.founders(region, space)
        ranks = self.selection.choose(region.objectives, region.rng.random((2, (self.size + 1) // 2)))
        children = self.recombination.breed(region.genomes.take(ranks, axis=0), region.rng)[: self.size]
        self.mutation.apply(children, space, region.rng)
        return children

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        if len(region.objectives):
            candidates = np.concatenate((region.genomes[: self.elites], candidates))
            objectives = np.concatenate((region.objectives[: self.elites], objectives))
        survivors = _best_distinct(objectives, self.size)
        region.settle(candidates.take(survivors, axis=0), objectives.take(survivors))
        region.generation += 1


def _best_distinct(objectives: Objectives, count: int) -> np.ndarray:
    """The indices of the `count` best, in order. Copies only fill places that are left over.

    Without this, copies of the best would soon be the whole population. Equal objectives count as
    copies, which also catches genomes that differ only in genes without effect.
    """
    order = objectives.argsort(kind="stable")
    ranked = objectives.take(order)
    distinct = np.empty(len(order), bool)
    distinct[0] = True
    np.not_equal(ranked[1:], ranked[:-1], out=distinct[1:])
    survivors = order[distinct]
    if len(survivors) >= count:
        return survivors[:count]
    distinct[np.flatnonzero(~distinct)[: count - len(survivors)]] = True
    return order[distinct]
