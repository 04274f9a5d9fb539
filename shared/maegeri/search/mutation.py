"""Changing children's genes at random."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from maegeri.documents import Count, Document, Number
from maegeri.search.region import Genomes, Space


class Mutation(Document):
    """How the genetic algorithm changes its children's genes at random.

    A whole gene takes another level, and a real one moves by normal noise.
    """

    mutants: Annotated[Count, Field(ge=0)] | None = None
    """How many of each generation's children can mutate. By default all of them can."""

    rate: Annotated[Number, Field(ge=0, le=1)] | None = None
    """The chance that each gene of such a child changes. By default it is 1 over the number of genes."""

    spread: Annotated[Number, Field(gt=0, le=1)] = 0.3
    """The standard deviation by which a real gene moves, where a gene runs from 0 to 1."""

    def apply(self, children: Genomes, space: Space, rng: np.random.Generator) -> None:
        """Mutates `children` (n, genes) in place. They are in random order, so the first ones will do."""
        genes = children[: self.mutants].reshape(-1)
        chosen = _each_with_chance(1 / space.size if self.rate is None else self.rate, genes.size, rng)
        if space.levels is None:
            genes[chosen] = np.clip(genes[chosen] + rng.normal(0, self.spread, len(chosen)), 0, 1)
        elif space.levels == 2:
            genes[chosen] ^= 1
        else:
            genes[chosen] = (genes[chosen] + rng.integers(1, space.levels, len(chosen))) % space.levels


def _each_with_chance(chance: float, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Indices below `count`, each present with that chance, independently. Some may be listed twice."""
    if chance > 0.25:
        return np.flatnonzero(rng.random(count) < chance)
    # A Poisson number of random hits misses an index with probability 1 − chance, at a draw per hit only.
    hits = rng.poisson(-count * math.log1p(-chance))
    return (rng.random(hits) * count).astype(np.intp)
