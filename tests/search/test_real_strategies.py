import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maegeri.search import algebra
from maegeri.search.cma import Cma
from maegeri.search.differential import Differential
from maegeri.search.folding import fold, unfold
from maegeri.search.genetic import Genetic
from maegeri.search.islands import evolve
from maegeri.search.region import Region, Solution, Space
from tests.support.functions import BUDGET, FUNCTIONS, our_evaluations, their_evaluations

SPACE = Space(10, None)
STRATEGIES = [
    Cma(),
    Differential(),
    *(
        Genetic.parse({"size": 64, "recombination": kind})
        for kind in ("blend", "line", "crossover", "discrete")
    ),
]


def evolved(strategy, function, generations, region=None):
    region = region or Region(np.random.default_rng(0))
    for _ in range(generations):
        evolve([(strategy, region)], SPACE, function)
        assert 0 <= region.genomes.min() <= region.genomes.max() <= 1
    return region


def bowl(genomes):
    return ((genomes - 0.3) ** 2).sum(axis=1)


@pytest.mark.parametrize("name", ["sphere", "ellipsoid", pytest.param("rosenbrock", marks=pytest.mark.long)])
def test_cma_needs_about_as_many_evaluations_as_the_cma_package(name):
    ours = np.median([our_evaluations(Cma(size=16, step=0.2), FUNCTIONS[name], seed) for seed in range(5)])
    theirs = np.median([their_evaluations(16, 0.2, FUNCTIONS[name], seed) for seed in range(5)])
    assert ours < 1.3 * theirs < BUDGET


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_optimum_partly_on_the_bounds_is_found(strategy):
    wanted = np.linspace(-0.5, 1.5, 10)
    region = evolved(strategy, lambda genomes: ((genomes - wanted) ** 2).sum(axis=1), 300)
    np.testing.assert_allclose(region.best.genome, wanted.clip(0, 1), atol=0.02)


@pytest.mark.parametrize(
    "function", [lambda g: np.full(len(g), np.inf), lambda g: np.zeros(len(g)), lambda g: g[:, 0], bowl]
)
def test_cma_stays_finite_on_flat_failed_and_solved_problems(function):
    region = evolved(Cma(size=8), function, 3000)
    assert all(np.isfinite(values).all() for values in region.memory.values())


@given(st.lists(st.floats(-50, 50), min_size=2, max_size=2).map(np.array))
def test_unfolding_finds_the_nearest_point_that_folds_to_a_gene(pair):
    x, near = pair[:1], pair[1:]
    found = unfold(fold(x), near)
    assert 0 <= fold(x) <= 1
    assert fold(found) == pytest.approx(fold(x), abs=1e-9)
    assert abs(found - near) <= min(abs(x - near), 1.1) + 1e-6


def test_cma_takes_a_better_migrant_once_and_as_a_step_of_usual_length():
    strategy = Cma(size=16, step=0.01)
    region = evolved(strategy, bowl, 3)
    good, bad = Solution(0.0, np.full(10, 0.3)), Solution(99.0, np.ones(10))
    assert sorted(strategy.receive(region, [good, good, bad])) == [False, False, True]
    mean = region.memory["mean"]
    evolved(strategy, bowl, 1, region)
    assert region.best.objective == 0
    assert 0 < np.linalg.norm(region.memory["mean"] - mean) < 0.1 < np.linalg.norm(0.3 - mean)
    assert strategy.receive(region, [good]) == [False]


def test_injecting_the_same_bad_solution_again_and_again_does_not_bend_cma():
    """With a negative weight, the covariance would collapse along the direction to it."""
    strategy, region = Cma(size=16), Region(np.random.default_rng(0))
    for _ in range(150):
        region.memory["migrants"] = np.ones((1, 10))
        evolved(strategy, bowl, 1, region)
    assert region.best.objective < 1e-9
    assert np.linalg.cond(region.memory["covariance"]) < 20


@given(st.integers(1, 40), st.integers(0, 1000))
def test_the_portable_algebra_agrees_with_lapack(size, seed):
    rng = np.random.default_rng(seed)
    root, rows = rng.normal(size=(size, 2 * size + 3)), rng.normal(size=(5, size))
    lower = algebra.cholesky(root @ root.T)
    np.testing.assert_allclose(lower, np.linalg.cholesky(root @ root.T), atol=1e-10)
    np.testing.assert_allclose(algebra.solve_lower(lower, rows), np.linalg.solve(lower, rows.T).T, atol=1e-9)
    np.testing.assert_allclose(algebra.product(rows, root), rows @ root, atol=1e-12)
    assert np.array_equal(algebra.product(np.asfortranarray(rows), root), algebra.product(rows, root))
    assert algebra.cholesky(-root @ root.T).max() == 0
