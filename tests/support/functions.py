"""Standard test functions, and the evaluations that a strategy and the `cma` package need to solve them."""

import warnings

import numpy as np

from maegeri.search.islands import evolve
from maegeri.search.region import Region, Space

with warnings.catch_warnings(action="ignore"):  # it misses matplotlib
    import cma

N, GOAL, BUDGET = 20, 1e-8, 100_000
FUNCTIONS = {
    "sphere": lambda x: (x**2).sum(axis=-1),
    "ellipsoid": lambda x: (1e6 ** np.linspace(0, 1, x.shape[-1]) * x**2).sum(axis=-1),
    "rosenbrock": lambda x: (100 * (x[..., :-1] ** 2 - x[..., 1:]) ** 2 + (1 - x[..., :-1]) ** 2).sum(
        axis=-1
    ),
}


def start_of(seed, n=N):
    return np.random.default_rng(seed).uniform(-2, 2, n)


def our_evaluations(strategy, function, seed, n=N, goal=GOAL):
    """Genes from 0 to 1 stand for −5 to 5."""
    region = Region(np.random.default_rng(seed), genomes=start_of(seed, n)[None] / 10 + 0.5)
    while region.best.objective > goal and region.generation * strategy.size < BUDGET:
        evolve([(strategy, region)], Space(n, None), lambda genomes: function(10 * genomes - 5))
    return region.generation * strategy.size


def their_evaluations(size, step, function, seed):
    """Without bounds, and otherwise with the package's defaults."""
    search = cma.CMAEvolutionStrategy(
        start_of(seed), 10 * step, {"popsize": size, "seed": seed + 1, "verbose": -9}
    )
    while search.best.f > GOAL and search.countevals < BUDGET:
        candidates = search.ask()
        search.tell(candidates, function(np.array(candidates)).tolist())
        if search.stop():
            return BUDGET
    return search.countevals
