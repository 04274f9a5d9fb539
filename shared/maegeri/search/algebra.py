"""Linear algebra that gives the same bits on every processor of a family.

BLAS and LAPACK choose their order of summation by the processor, and a search turns a last bit into another
answer. NumPy builds `einsum` and `sum` once for all processors, so everything here is made of those.
"""

import math

import numpy as np

from maegeri.search.folding import Array


def product(left: Array, right: Array) -> Array:
    """(m, k) or (k,), times (k, n)."""
    # The order of summation follows the layout in memory, which storing an array may change.
    return np.asarray(np.einsum("...k,kn->...n", np.ascontiguousarray(left), np.ascontiguousarray(right)))


def lengths(vectors: Array) -> Array:
    """Along the last axis."""
    return np.asarray(np.sqrt(np.square(np.ascontiguousarray(vectors)).sum(axis=-1)))


def cholesky(matrix: Array) -> Array:
    """The lower triangular L with LLᵀ = `matrix`. If that is not positive definite, L ends in zeros."""
    lower = np.zeros(matrix.shape)
    for j in range(len(matrix)):
        column = matrix[j:, j] - np.einsum("ik,k->i", lower[j:, :j], lower[j, :j])
        if not column[0] > 0:
            break
        lower[j:, j] = column / math.sqrt(column[0])
    return lower


def solve_lower(lower: Array, rows: Array) -> Array:
    """L⁻¹y for each row y of (m, n), by forward substitution."""
    lower, solved = np.ascontiguousarray(lower), np.zeros(rows.shape)
    for j in range(len(lower)):
        solved[:, j] = (rows[:, j] - np.einsum("mk,k->m", solved[:, :j], lower[j, :j])) / lower[j, j]
    return solved
