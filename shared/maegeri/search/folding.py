"""A smooth map from all real numbers onto 0 to 1, so that CMA-ES can search without bounds.

It is the identity in the middle, bends into each bound along a parabola, and mirrors beyond. An
optimum on a bound, where excitations often are, becomes an ordinary smooth minimum.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_BEND = 0.05  # each parabola spans this much on either side of its bound
_PERIOD = 2 * (1 + 2 * _BEND)


def fold(x: Array) -> Array:
    from_low = np.abs(_wrapped(x + _BEND))
    from_high = _PERIOD / 2 - from_low
    near_high = np.where(from_high < 2 * _BEND, 1 - from_high**2 / (4 * _BEND), from_low - _BEND)
    return np.where(from_low < 2 * _BEND, from_low**2 / (4 * _BEND), near_high)


def unfold(genes: Array, near: Array) -> Array:
    """Of all the points that fold to `genes`, the one nearest to `near`."""
    near_high = np.where(genes > 1 - _BEND, _PERIOD / 2 - np.sqrt(4 * _BEND * (1 - genes)), genes + _BEND)
    from_low = np.where(genes < _BEND, np.sqrt(4 * _BEND * genes), near_high)
    own = _wrapped(near + _BEND)
    nearest: Array = near - own + np.copysign(from_low, own)
    return nearest


def directions(x: Array) -> Array:
    """1 where a gene rises with x, and −1 where x is in a mirror image."""
    return np.copysign(1.0, _wrapped(x + _BEND))


def _wrapped(x: Array) -> Array:
    return x - _PERIOD * np.round(x / _PERIOD)
