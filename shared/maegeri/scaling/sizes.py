"""The segments' sizes as unknowns of a fit, and what is expected of them before any marker is seen.

The unknowns are logarithms of factors, which keeps the factors positive.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND
from maegeri.scaling.given import twins_of
from maegeri.scaling.setup import ScaleSetup

# Standard deviations, of the logarithms.
_FROM_NEIGHBOUR = 0.1  # a segment against its parent, as people differ from a generic model
_HELD = 0.015  # a poorly observed segment against the mean of its neighbours
_BETWEEN_AXES = 0.06  # one axis of a segment against their mean
_FROM_ONE = 1.0  # only matters where no marker says anything


@dataclass(frozen=True, eq=False)
class Sizes:
    """log factors = `known` + `basis`·unknowns, for the x, y and z of one body after another.

    `held` are the places of the bodies that the markers observe poorly. A `raised` limb takes its parent's
    size.
    """

    model: Model
    known: Array  # (3·bodies,)
    basis: Array  # (3·bodies, unknowns), of ones and zeros
    held: frozenset[int] = frozenset()
    raised: frozenset[int] = frozenset()

    @staticmethod
    def of(model: Model, given: Array, setup: ScaleSetup) -> "Sizes":
        """`given` (bodies, 3) are factors, and NaN where they are to be fitted."""
        groups = twins_of(model) if setup.symmetric else range(len(model.bodies))
        keys = [(group, axis if setup.per_axis else 0) for group in groups for axis in range(3)]
        is_open = np.isnan(given.ravel())
        unknowns = list(dict.fromkeys(key for key, own in zip(keys, is_open, strict=True) if own))
        basis = np.array([[key == unknown for unknown in unknowns] for key in keys], float)
        return Sizes(model, np.log(np.nan_to_num(given.ravel(), nan=1.0)), basis * is_open[:, None])

    def holding(self, places: np.ndarray) -> "Sizes":
        return replace(self, held=frozenset(places.tolist()))

    def factors(self, unknowns: Array) -> Array:
        """(bodies, 3)."""
        return np.asarray(np.exp(self.known + self.basis @ unknowns).reshape(-1, 3))

    def nearest(self, factors: Array) -> Array:
        """The unknowns that come nearest to these `factors` (bodies, 3)."""
        return np.asarray(np.log(factors.ravel()) @ self.basis / self.basis.sum(axis=0))

    @cached_property
    def means(self) -> Array:
        """(bodies, 3·bodies): takes the log factors to each body's mean."""
        return np.kron(np.eye(len(self.model.bodies)), np.full(3, 1 / 3))

    @cached_property
    def expectations(self) -> Array:
        """(n, 3·bodies): each row times the log factors is expected to be 0 ± 1."""
        means = self.means
        places = {body.name: place for place, body in enumerate(self.model.bodies)}
        joints = [(places[b.name], places[b.parent]) for b in self.model.bodies if b.parent != GROUND]
        rows = [(means[child] - means[parent]) / _FROM_NEIGHBOUR for child, parent in joints]
        rows += [(means[child] - means[parent]) / _HELD for child, parent in joints if child in self.raised]
        for place in sorted(self.held - self.raised):
            if neighbours := [a + b - place for a, b in joints if place in (a, b)]:
                rows.append((means[place] - means[neighbours].mean(axis=0)) / _HELD)
        between_axes = (np.eye(means.shape[1]) - means.repeat(3, axis=0)) / _BETWEEN_AXES
        return np.vstack([*rows, between_axes, means / _FROM_ONE])
