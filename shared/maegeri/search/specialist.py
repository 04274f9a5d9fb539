"""A region of a trade-off that searches for one end of the front.

A front settles on the first way of doing its task that works. The best in one objective may need another way,
which only a narrow search with many fresh starts is likely to find.
"""

from dataclasses import dataclass

import numpy as np

from maegeri.search.folding import Array
from maegeri.search.fronts import Standings
from maegeri.search.region import NO_SOLUTION, Genomes, Region, Solution, Space, Strategy

_FAILED = 1e9  # what a violation scores at least, which is more than any objective


@dataclass(frozen=True)
class Specialist:
    """Has a `strategy` minimise the objective at the place `aim`.

    It starts afresh after `patience` generations without progress, unless that is 0. It sends out its
    *champion*, the best of all its starts, and takes nothing in.
    """

    strategy: Strategy
    aim: int
    patience: int

    @property
    def size(self) -> int:
        return self.strategy.size

    def ask(self, region: Region, space: Space) -> Genomes:
        if 0 < self.patience <= region.memory.get("stalled", 0):
            champion = {key: region.memory[key] for key in ("champion", "standings")}
            best = region.best
            region.restart()
            region.memory, region.best = champion, best
        return self.strategy.ask(region, space)

    def tell(self, region: Region, candidates: Genomes, objectives: Array) -> None:
        """`objectives` is a table of `Standings`."""
        memory, best = region.memory, region.best
        scores = self._scores(objectives)
        # The strategy goes by its own scores, while the region's best is a sum of all the objectives.
        [leader] = region.leaders(1) or [NO_SOLUTION]
        region.best = leader
        self.strategy.tell(region, candidates, scores)

        stalled = 0 if scores.min() < leader.objective else memory.get("stalled", 0) + 1
        place = scores.argmin()
        champion, standings = candidates[place], objectives[[place]]
        if "champion" in memory and self._scores(memory["standings"])[0] <= scores[place]:
            champion, standings = memory["champion"], memory["standings"]
        region.memory = region.memory | {
            "stalled": np.array(stalled),
            "champion": champion,
            "standings": standings,
        }
        region.best = min(best, *self.emigrants(region, 1), key=lambda solution: solution.objective)

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        table = region.memory["standings"]
        return [Solution(float(Standings.of(table).sums[0]), region.memory["champion"], table[0])]

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        return [False] * len(migrants)

    def _scores(self, table: Array) -> Array:
        objectives, violations = Standings.of(table)
        return np.where(violations > 0, _FAILED + violations, objectives[:, self.aim])


def champions_of(region: Region) -> list[Genomes]:
    """The one of a specialist's region, and none of any other."""
    return [region.memory["champion"]] if "champion" in region.memory else []
