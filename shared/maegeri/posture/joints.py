"""The measures that depend on each coordinate alone, in radians and metres."""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.model.model import Model

NEAR_LIMIT = 0.1  # of the range
_AT_LIMIT = 0.15  # the discomfort of an angle at the end of its range
_MOST_ASYMMETRY = 4.0


class JointCost(NamedTuple):
    """For poses (n, free): (n,), and the first and second derivative by each coordinate."""

    cost: Array
    slopes: Array
    bends: Array


class Joints:
    """Every array has one entry per free coordinate."""

    def __init__(self, tree: Tree, model: Model) -> None:
        factors = [tree.si_factors[c.name] for c in tree.free]
        self.low, self.high = (np.array([c.range or (-np.inf, np.inf) for c in tree.free]).T * factors).copy()
        self.neutral = np.clip(tree.pose({}), self.low, self.high)
        self.weights = np.array([model.figure.reluctance.get(c.name, 1.0) for c in tree.free])
        self.is_angle = np.not_equal(factors, 1)
        limited = np.isfinite(self.low) & (self.low < self.high)
        self.zone = np.where(limited, NEAR_LIMIT * (self.high - self.low), 1.0)
        room = np.where(limited, [self.neutral - self.low, self.high - self.neutral], 1.0)
        # A limit at which the body rests, as a straight knee does, is not uncomfortable.
        self.counted = limited & self.is_angle & (room > self.zone)
        self._sided = self.weights * np.minimum(
            (room.max(axis=0) / np.maximum(room, 1e-9)) ** 2, _MOST_ASYMMETRY
        )

    def distance(self, q: Array, origin: Array) -> JointCost:
        """Σ w·(q − origin)²: displacement from neutral, or effort from the start."""
        offsets = q - origin
        return JointCost(offsets * offsets @ self.weights, 2 * self.weights * offsets, 2 * self.weights)

    def discomfort(self, q: Array) -> JointCost:
        """Displacement, dearer towards the side with less room, plus a cubic in the last tenth of a range."""
        offsets = q - self.neutral
        weights = np.where(offsets < 0, self._sided[0], self._sided[1])
        under = np.maximum(1 - (q - self.low) / self.zone, 0.0) * self.counted[0]
        into = np.maximum(1 - (self.high - q) / self.zone, 0.0) * self.counted[1] - under
        depth = _AT_LIMIT * np.abs(into)
        cost = (weights * offsets * offsets + depth * into * into).sum(axis=1)
        return JointCost(
            cost, 2 * weights * offsets + 3 * depth * into / self.zone, 2 * weights + 6 * depth / self.zone**2
        )
