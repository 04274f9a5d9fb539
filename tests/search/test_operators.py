import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maegeri.search.genetic import Genetic
from maegeri.search.mutation import Mutation
from maegeri.search.recombination import Recombination
from maegeri.search.region import Region, Solution, Space
from maegeri.search.selection import Selection

EVEN = (np.arange(100_000) + 0.5) / 100_000


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize(
    ("selection", "objectives", "chances"),
    [
        ("truncation", [1, 2, 4, 8], [1 / 2, 1 / 2, 0, 0]),
        ({"kind": "truncation", "fraction": 0.01}, [1, 2, 4, 8], [1, 0, 0, 0]),
        ("tournament", [1, 2, 4, 8], [7 / 16, 5 / 16, 3 / 16, 1 / 16]),
        ({"kind": "tournament", "size": 3}, [1, 2, 4, 8], [37 / 64, 19 / 64, 7 / 64, 1 / 64]),
        ("ranking", [1, 2, 4, 8], [3 / 6, 2 / 6, 1 / 6, 0]),
        ({"kind": "ranking", "pressure": 1.3}, [1, 2, 4, 8], [1.3 / 4, 1.1 / 4, 0.9 / 4, 0.7 / 4]),
        ("roulette", [1, 2, 4, 8], [7 / 17, 6 / 17, 4 / 17, 0]),
        ("roulette", [-3, -1, 0, np.inf], [3 / 4, 1 / 4, 0, 0]),
        ("roulette", [5, 5, np.inf, np.inf], [1 / 2, 1 / 2, 0, 0]),
        ("roulette", [np.inf] * 4, [1, 0, 0, 0]),
    ],
)
def test_each_rank_has_its_textbook_chance(selection, objectives, chances):
    ranks = Selection.parse(selection).choose(np.array(objectives, float), EVEN)
    np.testing.assert_allclose(np.bincount(ranks, minlength=4) / len(EVEN), chances, atol=1e-4)


def siblings(recombination, genes=30):
    parents = np.stack([np.full((4000, genes), 3, np.uint8), np.full((4000, genes), 5, np.uint8)])
    children = Recombination.parse(recombination).breed(parents, rng())
    assert set(np.unique(children)) == {3, 5}
    return children[:4000] == 3, children[4000:] == 3


@pytest.mark.parametrize(("kind", "alike"), [("uniform", 0), ("discrete", 0.5)])
def test_genes_come_from_either_parent_independently(kind, alike):
    first, second = siblings(kind)
    assert first.mean() == pytest.approx(0.5, abs=0.01)
    assert (first[:, 1:] == first[:, :-1]).mean() == pytest.approx(0.5, abs=0.01)
    assert (first == second).mean() == pytest.approx(alike, abs=0.01)


@pytest.mark.parametrize("points", [1, 2, 5])
def test_crossover_swaps_between_its_cuts(points):
    first, second = siblings({"kind": "crossover", "points": points})
    cuts = first[:, 1:] != first[:, :-1]
    assert (first != second).all()
    assert set(cuts.sum(axis=1)) <= set(range(points % 2, points + 1, 2))
    assert np.median(cuts.sum(axis=1)) == points
    assert cuts.any(axis=0).all()


@pytest.mark.parametrize("levels", [2, 3, 256])
@pytest.mark.parametrize(("rate", "expected"), [(None, 1 / 50), (0, 0), (0.2, 0.2), (0.6, 0.6), (1, 1)])
def test_mutation_changes_its_share_of_the_mutants_genes(levels, rate, expected):
    children = np.full((6000, 50), levels - 1, np.uint8)
    Mutation(mutants=4000, rate=rate).apply(children, Space(50, levels), rng())
    changed = children != levels - 1
    assert changed[:4000].mean() == pytest.approx(expected, rel=0.04)
    assert not changed[4000:].any()
    assert children.max() < levels


def populated(objectives):
    region = Region(rng())
    region.settle(np.array(objectives, np.uint8)[:, None], np.array(objectives, float))
    return region


@pytest.mark.parametrize(
    ("elites", "survivors"), [(0, [5, 6, 6, 7]), (1, [1, 5, 6, 7]), (None, [1, 2, 3, 5])]
)
def test_elites_compete_with_the_children_and_copies_come_last(elites, survivors):
    region, children = populated([1, 2, 3, 9]), np.array([7, 6, 6, 5])
    Genetic(size=4, elites=elites).tell(region, children[:, None], children.astype(float))
    assert region.objectives.tolist() == region.genomes[:, 0].tolist() == survivors
    assert region.best.objective == 1


def test_migrants_replace_the_worst_unless_they_are_copies_or_failures():
    region = populated([2, 3, 4, 5])
    migrants = [
        Solution(value, np.array([gene])) for value, gene in [(9, 9), (3, 3), (np.inf, 0), (1, 1), (10, 10)]
    ]
    assert Genetic(size=4).receive(region, migrants) == [True, False, False, True, False]
    assert region.objectives.tolist() == region.genomes[:, 0].tolist() == [1, 2, 3, 9]


@given(
    size=st.integers(2, 9),
    space=st.builds(Space, st.integers(1, 9), st.sampled_from([2, 3, 256])),
    selection=st.sampled_from(["truncation", "tournament", "roulette", "ranking"]),
    recombination=st.sampled_from(["discrete", "uniform", "crossover", {"points": 20}]),
    elites=st.sampled_from([None, 0, 2]),
)
def test_any_small_region_keeps_a_sorted_valid_population(size, space, selection, recombination, elites):
    strategy = Genetic.parse(
        {"size": size, "selection": selection, "recombination": recombination, "elites": elites}
    )
    region, lowest = Region(rng()), np.inf

    def score(genomes):
        return np.where(genomes[:, 0] == 1, np.inf, -genomes.sum(axis=1, dtype=float))

    for _ in range(5):
        candidates = strategy.ask(region, space)
        assert candidates.shape == (size, space.size)
        assert candidates.max() < space.levels
        strategy.tell(region, candidates, score(candidates))
        lowest = min(lowest, score(candidates).min())
        assert region.objectives.tolist() == sorted(score(region.genomes))
        assert region.best.objective == lowest
