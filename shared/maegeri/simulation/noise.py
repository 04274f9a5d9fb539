"""Motor noise that differs between the lanes of a kernel.

A table of it would be far larger than all else that a lane is given. So a lane has only a key for each
muscle, from which the kernel computes its noise: a multiply-and-add hash of random numbers that all lanes
share gives two uniform numbers, and the transform of Box and Muller makes a normal one of those.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import cos, log, sqrt
from maegeri.compiler.trace import Array, Scalar, apply
from maegeri.simulation.disturbances import Noise
from maegeri.simulation.grid import Grid

KEYS = 4096
"""Keys and shared numbers are whole and below this, so that the hash is exact even in single precision."""


class NoiseKey(NamedTuple):
    of_radius: Scalar
    of_angle: Scalar


def shared_numbers(noise: Noise, grid: Grid) -> list[Array]:
    """Four series with a value for each pass, which change with every interval of the noise."""
    slots = noise.slots(grid)
    numbers = np.random.default_rng(noise.seed).integers(KEYS, size=(int(slots[-1]) + 1, 4))
    return [np.asarray(series[slots], float) for series in numbers.T]


def keyed_noise(shared: Sequence[Array], key: NoiseKey) -> Scalar:
    """Of unit variance."""
    radius = sqrt(-2.0 * log(_uniform(key.of_radius, *shared[:2])))
    return radius * cos(2 * math.pi * _uniform(key.of_angle, *shared[2:]))


def _uniform(key: Scalar, factor: Array, summand: Array) -> Scalar:
    """Between 0 and 1, and never at either."""
    turns = (key * factor + summand) / KEYS
    return turns - apply("floor", turns) + 0.5 / KEYS
