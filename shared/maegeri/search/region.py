"""The state of one region, and what every strategy that evolves it must do."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Genomes = NDArray[Any]
"""(n, genes), or (genes,) for one."""
Objectives = NDArray[np.float64]
"""(n,), lower is better, and infinite for a candidate that failed."""


USUAL_SPREAD = 0.3
"""Of a real gene about which nothing is known."""


class Space(NamedTuple):
    """A genome is `size` whole numbers below `levels` or, if that is None, real ones from 0 to 1.

    The last genes may have `seeds`: a mean and a spread around which to begin. In a trade-off, a genome is
    scored by several named `objectives`.
    """

    size: int
    levels: int | None
    seeds: tuple[tuple[float, float], ...] = ()
    objectives: tuple[str, ...] = ()

    @property
    def dtype(self) -> type:
        return np.uint8 if self.levels else np.float64

    @property
    def scales(self) -> NDArray[np.float64]:
        """Each gene's spread, against the usual one."""
        return np.array(
            [1.0] * (self.size - len(self.seeds)) + [spread / USUAL_SPREAD for _, spread in self.seeds]
        )

    def draw(self, rng: np.random.Generator, count: int, spread: float = 1.0) -> Genomes:
        """Seeded genes lie around their means, with `spread` times their own."""
        if self.levels:
            return rng.integers(self.levels, size=(count, self.size), dtype=np.uint8)
        genomes = rng.random((count, self.size))
        if self.seeds:
            means, spreads = np.array(self.seeds).T
            genomes[:, -len(means) :] = rng.normal(means, spread * spreads, (count, len(means))).clip(0, 1)
        return genomes


class Solution(NamedTuple):
    objective: float
    genome: Genomes
    standing: NDArray[np.float64] | None = None  # of a migrant in a trade-off: its row of `Standings`


def _nothing() -> NDArray[np.float64]:
    return np.empty(0)


NO_SOLUTION = Solution(math.inf, _nothing())


@dataclass
class Region:
    """All that a region's future depends on.

    The population is sorted, best first. At a start it has no objectives, and no genomes either
    unless it has inherited some from another job.
    """

    rng: np.random.Generator
    generation: int = 0
    genomes: Genomes = field(default_factory=_nothing)
    objectives: Objectives = field(default_factory=_nothing)
    best: Solution = NO_SOLUTION  # since the last restart, even if the population has lost it
    nominee: Solution = NO_SOLUTION  # under draws, the latest to be audited; `best` is then the best of those
    memory: dict[str, NDArray[Any]] = field(default_factory=dict)  # whatever else its strategy needs
    arrivals: int = 0  # migrants offered to it
    accepted: int = 0

    def settle(self, genomes: Genomes, objectives: Objectives) -> None:
        """Takes a sorted population."""
        self.genomes, self.objectives = genomes, objectives
        if objectives[0] < self.best.objective:
            self.best = Solution(float(objectives[0]), genomes[0])

    @property
    def contender(self) -> Solution:
        """What it puts forward for the run's finalists."""
        return self.nominee if len(self.nominee.genome) else self.best

    def leaders(self, count: int) -> list[Solution]:
        return list(map(Solution, self.objectives[:count].tolist(), self.genomes))

    def restart(self) -> None:
        self.genomes, self.objectives, self.best, self.memory = _nothing(), _nothing(), NO_SOLUTION, {}


class Strategy(Protocol):
    """Settings that evolve a region. A strategy keeps no state and never evaluates anything."""

    @property
    def size(self) -> int:
        """Candidates per generation."""

    def ask(self, region: Region, space: Space) -> Genomes:
        """The next generation's candidates."""

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        """Ends the generation with the objectives of the candidates that `ask` gave."""

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        """At most `count` solutions to offer to other regions."""

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """Offers the region solutions from others, and returns which it took."""
