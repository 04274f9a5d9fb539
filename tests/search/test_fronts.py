"""Pareto fronts, against brute force and against pymoo."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from maegeri.search.fronts import Standings, compromise, preferred, spread_out, unbeaten
from tests.support.fronts import PROBLEMS, hypervolume_ratio

OBJECTIVES = arrays(
    float, st.tuples(st.integers(1, 40), st.integers(2, 4)), elements=st.integers(0, 5).map(float)
)


def feasible(objectives):
    return Standings(objectives, np.zeros(len(objectives)))


@given(OBJECTIVES)
def test_the_fronts_are_those_of_pymoo(objectives):
    distinct = np.unique(objectives, axis=0)
    _, ranks = NonDominatedSorting().do(distinct, return_rank=True)
    chosen, fronts = preferred(feasible(distinct), len(distinct))
    assert fronts.tolist() == ranks[chosen].tolist()
    assert sorted(objectives[unbeaten(feasible(objectives))].tolist()) == distinct[ranks == 0].tolist()


@given(OBJECTIVES, st.data())
def test_exactly_as_many_survive_as_there_are_places(objectives, data):
    count = data.draw(st.integers(1, len(objectives)))
    chosen, _ = preferred(feasible(objectives), count)
    assert len(set(chosen.tolist())) == len(chosen) == count


def test_a_solution_that_fails_its_task_loses_whatever_its_objectives():
    standings = Standings(np.array([[0.0, 0], [5, 5], [1, 1], [np.inf, np.inf]]), np.array([2, 0, 1, np.inf]))
    assert preferred(standings, 4)[0].tolist() == [1, 2, 0, 3]


@pytest.mark.parametrize("objectives", [2, 3, 4])
def test_thinning_keeps_the_best_in_each_objective(objectives):
    directions = np.abs(np.random.default_rng(0).normal(size=(3000, objectives)))
    sphere = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    front = sphere[unbeaten(feasible(sphere))]
    assert front[spread_out(front[:900], 20)].min(axis=0).tolist() == front[:900].min(axis=0).tolist()
    assert front.min(axis=0).tolist() == sphere.min(axis=0).tolist()


def test_the_compromise_does_not_depend_on_units():
    front = np.array([[0, 1], [0.2, 0.3], [0.6, 0.1], [1, 0]])
    assert compromise(front) == compromise(front * [1000, 0.01] - 7) == 1


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param(
            name, seed, marks=[] if (name, seed) in [("zdt3", 1), ("dtlz2", 1)] else pytest.mark.long
        )
        for name in PROBLEMS
        for seed in (1, 2, 3)
    ],
)
def test_the_hypervolume_is_that_of_nsga2(name, seed):
    assert hypervolume_ratio(name, 20_000, seed) >= 0.99
