"""Sending each region's best solutions to others."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Document
from maegeri.search.region import Region, Solution, Strategy


class Move(NamedTuple):
    """One migrant, and whether its target took it."""

    source: int
    target: int
    objective: float
    accepted: bool


def _random(count: int, rng: np.random.Generator) -> list[list[int]]:
    draws = rng.random(count).tolist()
    return [[(source + 1 + int(draw * (count - 1))) % count] for source, draw in enumerate(draws)]


# For each of `count` regions, the regions that it sends to.
_TOPOLOGIES: dict[str, Callable[[int, np.random.Generator], list[list[int]]]] = {
    "random": _random,
    "ring": lambda count, rng: [[(source + 1) % count] for source in range(count)],
    "complete": lambda count, rng: [[t for t in range(count) if t != source] for source in range(count)],
    "none": lambda count, rng: [[] for _ in range(count)],
}


class Migration(Document):
    """How the regions of a run send copies of their best solutions to each other."""

    topology: Literal["random", "ring", "complete", "none"] = "random"
    """Where a region sends its migrants: to one other that is drawn anew each time (`random`), to the next
    (`ring`), to all others (`complete`) or nowhere (`none`).
    """

    interval: Annotated[Count, Field(ge=1, le=1_000_000)] = 5
    """The number of generations between two migrations, which is the length of an epoch."""

    migrants: Annotated[Count, Field(ge=1, le=100)] = 1
    """How many of its best solutions each region sends. In a trade-off the default is 16."""

    def migrate(
        self, strategies: Sequence[Strategy], regions: list[Region], rng: np.random.Generator
    ) -> list[Move]:
        if len(regions) < 2:
            return []
        # All leave before any arrives, so the order of the regions does not matter.
        arrivals: list[list[tuple[int, Solution]]] = [[] for _ in regions]
        for source, targets in enumerate(_TOPOLOGIES[self.topology](len(regions), rng)):
            leaving = strategies[source].emigrants(regions[source], self.migrants)
            for target in targets:
                arrivals[target] += [(source, solution) for solution in leaving]

        moves = []
        for target, arriving in enumerate(arrivals):
            if arriving:
                taken = strategies[target].receive(regions[target], [solution for _, solution in arriving])
                regions[target].arrivals += len(taken)
                regions[target].accepted += sum(taken)
                moves += [
                    Move(s, target, m.objective, took) for (s, m), took in zip(arriving, taken, strict=True)
                ]
        return moves
