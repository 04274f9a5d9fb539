"""What the strategies that keep a population have in common."""

from typing import Annotated

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Document, Text
from maegeri.search.region import Genomes, Region, Solution, Space

MAX_REGION_SIZE = 100_000


class PopulationStrategy(Document):
    size: Annotated[Count, Field(ge=2, le=MAX_REGION_SIZE)] = 128
    """The number of solutions in the region, which is also how many it scores in each generation."""

    aim: Text | None = None
    """In a trade-off, the name of the one objective that this region minimises. Leave it out in any other
    job.
    """

    def founders(self, region: Region, space: Space) -> Genomes:
        """The first generation: what the region has inherited, to be scored anew, and random solutions."""
        genomes, inherited = space.draw(region.rng, self.size), region.genomes[: self.size]
        if len(inherited):
            genomes[: len(inherited)] = inherited
        return genomes

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        return region.leaders(count)

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """Migrants replace the worst members, up to half of them, unless the region has them already."""
        taken = [False] * len(migrants)
        genomes, objectives, place = region.genomes.copy(), region.objectives.copy(), self.size
        for index in sorted(range(len(migrants)), key=lambda index: migrants[index].objective):
            objective, genome, _ = migrants[index]
            if place > (self.size + 1) // 2 and objective < np.inf and objective not in objectives:
                place -= 1
                genomes[place], objectives[place], taken[index] = genome, objective, True
        if any(taken):
            order = objectives.argsort(kind="stable")
            region.settle(genomes.take(order, axis=0), objectives.take(order))
        return taken
