"""Static optimisation's quadratic programme, against its conditions of optimality and against SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from maegeri.dynamics.least_effort import independent_blocks, least_effort


def random_problem(rng, rows, muscles, reserve, frames=4):
    """Some frames ask for more than the muscles have."""
    levers = rng.normal(0, 40, (frames, rows, muscles)) * (rng.random((rows, muscles)) < 0.6)
    a = np.concatenate([levers, np.tile(reserve * np.eye(rows), (frames, 1, 1))], axis=2)
    low = np.append(rng.choice([0, 0.01, -1], muscles), np.full(rows, -np.inf))
    high = np.append(np.ones(muscles), np.full(rows, np.inf))
    return a, rng.normal(0, 1, (frames, rows)) * rng.choice([0, 1, 30, 500], (frames, 1)), low, high


@given(st.integers(1, 8), st.integers(1, 45), st.sampled_from([0.01, 1, 100]), st.integers(0, 10_000))
def test_the_answer_is_the_optimum(rows, muscles, reserve, seed):
    a, b, low, high = random_problem(np.random.default_rng(seed), rows, muscles, reserve)
    for matrix, demand, x in zip(a, b, least_effort(a, b, low, high), strict=True):
        np.testing.assert_allclose(matrix @ x, demand, atol=1e-5)
        assert np.all((low <= x) & (x <= high))
        # The reserves follow from the muscles, which leaves least squares within bounds.
        stacked = np.vstack([np.eye(muscles), matrix[:, :muscles] / reserve])
        wanted = np.append(np.zeros(muscles), demand / reserve)
        theirs = lsq_linear(stacked, wanted, (low[:muscles], high[:muscles]), "bvls", tol=1e-14)
        assert x @ x <= 2 * theirs.cost * (1 + 1e-6) + 1e-9


def test_a_frame_that_is_unknown_leaves_the_others():
    a, b, low, high = random_problem(np.random.default_rng(0), 3, 8, 1)
    whole = least_effort(a, b, low, high)
    b[1, 2] = np.nan
    whole[1] = np.nan
    np.testing.assert_array_equal(least_effort(a, b, low, high), whole)
    assert np.isnan(least_effort(a[1:2], b[1:2], low, high)).all()


def test_blocks_are_joined_by_the_columns_that_they_share():
    entries = np.array([(0, 0), (1, 1), (2, 2), (0, 3), (2, 3), (3, 4), (1, 5)])
    blocks = sorted((rows.tolist(), columns.tolist()) for rows, columns in independent_blocks(entries))
    assert blocks == [([0, 2], [0, 2, 3]), ([1], [1, 5]), ([3], [4])]
