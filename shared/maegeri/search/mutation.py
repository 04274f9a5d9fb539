"""Changing children's genes at random."""

from typing import Annotated

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Document, Number
from maegeri.search.region import Genomes, Space


class Mutation(Document):
    """In `mutants` of the children (all by default), each gene changes with probability `rate` (1/length)."""

    mutants: Annotated[Count, Field(ge=0)] | None = None
    rate: Annotated[Number, Field(ge=0, le=1)] | None = None

    def apply(self, children: Genomes, space: Space, rng: np.random.Generator) -> None:
        """Mutates `children` (n, genes) in place. They are in random order, so the first ones will do."""
        genes = children[: self.mutants].reshape(-1)
        rate = 1 / space.size if self.rate is None else self.rate
        chosen = rng.choice(genes.size, rng.binomial(genes.size, rate), replace=False, shuffle=False)
        if space.levels == 2:
            genes[chosen] ^= 1
        else:
            genes[chosen] = (genes[chosen] + rng.integers(1, space.levels, len(chosen))) % space.levels
