"""The rotation nearest to a matrix, by an iteration that is much quicker than decomposing it.

A matrix and its cofactors share their singular vectors, so adding them evens out the singular values and
turns a mirror image round. It ends at a rotation, which equals its own cofactors.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from maegeri.compiler.functions import maximum, sqrt
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.ik.kernels import LANES
from maegeri.ik.methods.rounds import Carried, dot
from maegeri.ik.solver import batches
from maegeri.mechanics.vectors import Vector
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

_ENTRIES = 9  # of a matrix, row by row
_STEPS = 10  # in a round, which is enough for most clusters of markers
_MOST_ROUNDS = 4  # ends the search for a matrix that has no nearest rotation, as where markers coincide
_CONVERGED = 1e-12  # in the entries of a rotation matrix, which allows for rounding
_TINY = 1e-300  # in place of a zero divisor
_BATCH = 2048  # matrices at a time, which bounds the memory


def nearest_rotations(matrices: Array) -> Array:
    """(3, 3, n) -> (3, 3, n)."""
    kernel = _kernel(kernel_cache())
    entries = matrices.reshape(_ENTRIES, -1).copy()
    for batch in batches(entries.shape[1], _BATCH):
        for _ in range(_MOST_ROUNDS):
            results, _records = kernel(entries[:, batch].T[:, None])
            errors = results[0]
            entries[:, batch] = results[1:]
            if errors.max() < _CONVERGED:
                break
    return entries.reshape(matrices.shape)


@lru_cache(maxsize=1)
def _kernel(cache_folder: Path) -> Kernel:
    return Kernel.remembered(cache_folder, f"{source_hash()} nearest rotation", _build, always=True)


def _build() -> Kernel:
    """One round. It gives how far the matrix still is from its cofactors, and then the matrix."""
    loop = Loop(_STEPS)
    carried = Carried(loop, [lane_input(np.zeros(_STEPS, int), entry) for entry in range(_ENTRIES)])
    scale = sqrt(3.0 / maximum(dot(carried.old, carried.old), _TINY))  # a rotation's squares add up to 3
    matrix = [scale * entry for entry in carried.old]
    cofactors = _cofactors(matrix)
    carried.update([entry + cofactor for entry, cofactor in zip(matrix, cofactors, strict=True)])
    differences = [entry - cofactor for entry, cofactor in zip(matrix, cofactors, strict=True)]
    results = [sqrt(dot(differences, differences)), *matrix]
    return Kernel(loop, results, input_shape=(1, _ENTRIES), lanes=LANES, cache_folder=kernel_cache())


def _cofactors(matrix: list[Scalar]) -> list[Scalar]:
    x, y, z = (Vector(*matrix[first : first + 3]) for first in range(0, _ENTRIES, 3))
    return [*y.cross(z), *z.cross(x), *x.cross(y)]
