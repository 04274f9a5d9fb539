"""Lowers the costs of many frames at once, each from a given start to the nearest minimum.

`objective` defines the cost and `methods` the steps. `path` chooses the starts.
"""

import copy
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.freedoms import freedoms_of
from maegeri.ik.kernels import Columns, RoundKernel, VarianceKernel
from maegeri.ik.targets import Targets

LOOSE = 1000.0  # radians or metres per metre of noise, beyond which the markers say nothing of a coordinate
_BATCH = 512  # frames at a time, which bounds the memory
_FIRM_PULL = 1e3  # far outweighs the markers, whose weights add up to 1
_TINY = 1e-300  # in place of a zero divisor


class Effort(NamedTuple):
    """A solve ends when less than `relative_tolerance`·cost + `absolute_tolerance` is left to gain."""

    damping: float  # of the first round; see `FrameProblem`
    relative_tolerance: float
    absolute_tolerance: float  # m²
    max_rounds: int
    closing: float = 1.0  # the weight of the loops' gaps. A light one leaves them open, but is quick to solve


# From a guess and from a nearby frame's pose, just far enough to tell which start leads to the best fit.
COLD_START = Effort(damping=1e-2, relative_tolerance=1e-3, absolute_tolerance=1e-9, max_rounds=6)
WARM_START = Effort(damping=1e-5, relative_tolerance=1e-3, absolute_tolerance=1e-9, max_rounds=6)
# From that best fit to the answer.
POLISH = Effort(damping=1e-7, relative_tolerance=1e-9, absolute_tolerance=1e-18, max_rounds=60, closing=1e3)


class Solutions(NamedTuple):
    """A pose for each of n frames."""

    q: Array  # (n, free), in radians and metres
    costs: Array  # (n,), in m²

    def at(self, rows: np.ndarray) -> "Solutions":
        return Solutions(self.q[rows], self.costs[rows])

    def put(self, rows: np.ndarray | int, others: "Solutions") -> None:
        """Overwrites those rows."""
        self.q[rows] = others.q
        self.costs[rows] = others.costs

    @staticmethod
    def joined(parts: "list[Solutions]") -> "Solutions":
        q = np.concatenate([part.q for part in parts])
        costs = np.concatenate([part.costs for part in parts])
        return Solutions(q, costs)


class Solver:
    """For one trial's `targets`, by one of the `METHODS`. `frames` are always (n,) numbers of its frames."""

    def __init__(self, targets: Targets, method: str, threads: int = 1) -> None:
        self.targets = targets
        self.freedoms = freedoms_of(targets.tree)
        self.seen = _seen_coordinates(targets)
        self._threads = threads
        self._columns = Columns.of(targets)
        self._round = RoundKernel(targets, method)
        self._variances = VarianceKernel(targets)

    def with_targets(self, targets: Targets) -> "Solver":
        """For other positions or weights of the same markers on the same skeleton."""
        other = copy.copy(self)
        other.targets = targets
        return other

    def solve(self, frames: np.ndarray, starts: Array, effort: Effort) -> Solutions:
        """From `starts` (n, free), for any number of frames, on all threads."""
        return self.in_batches(frames, starts, partial(self.minimise, effort=effort))

    def in_batches(
        self, frames: np.ndarray, starts: Array, solve_batch: Callable[[Array, Array], Solutions]
    ) -> Solutions:
        """The same by `solve_batch`, which is given a batch's `inputs` and its starts."""
        if len(frames) <= _BATCH:
            return solve_batch(self.inputs(frames), starts)

        def solve_rows(rows: slice) -> Solutions:
            return solve_batch(self.inputs(frames[rows]), starts[rows])

        with ThreadPoolExecutor(self._threads) as pool:
            return Solutions.joined(list(pool.map(solve_rows, batches(len(frames), _BATCH))))

    def inputs(self, frames: np.ndarray) -> Array:
        """(n, columns): each frame's targets as `minimise` takes them. A missing marker weighs nothing."""
        targets = self.targets
        columns = self._columns
        present = targets.present[frames]
        weights = targets.weights * present
        positions = targets.positions.take(frames, axis=0)
        positions[~present] = 0.0

        inputs = np.zeros((len(frames), columns.count))
        inputs[:, columns.pulls] = targets.pulls
        inputs[:, columns.pulled_to] = targets.pulled_to
        inputs[:, columns.weights] = weights / np.maximum(weights.sum(axis=1, keepdims=True), _TINY)
        inputs[:, columns.positions] = positions.reshape(len(frames), 3 * len(targets.markers))
        return inputs

    def holding(self, inputs: Array, held: np.ndarray, q: Array) -> Array:
        """A copy of `inputs` that pulls the coordinates flagged as `held` firmly to `q` (n, free)."""
        inputs = inputs.copy()
        pulls = inputs[:, self._columns.pulls]
        pulled_to = inputs[:, self._columns.pulled_to]
        pulls[:, held] = _FIRM_PULL
        pulled_to[:, held] = q[:, held]
        return inputs

    def minimise(self, inputs: Array, starts: Array, effort: Effort) -> Solutions:
        """From `starts` (n, free), in one batch. It overwrites the pose and the damping in `inputs`."""
        columns = self._columns
        inputs[:, columns.q] = starts
        inputs[:, columns.damping] = effort.damping
        inputs[:, columns.closing] = effort.closing
        costs = np.empty(len(inputs))
        unconverged = np.arange(len(inputs))
        for _ in range(effort.max_rounds):
            reached = self._round(inputs[unconverged])
            inputs[unconverged, columns.q] = reached.q
            inputs[unconverged, columns.damping] = reached.damping
            costs[unconverged] = reached.costs
            tolerance = effort.relative_tolerance * reached.costs + effort.absolute_tolerance
            unconverged = unconverged[reached.remaining > tolerance]
            if len(unconverged) == 0:
                break
        costs[np.isnan(costs)] = np.inf  # so that a failed solve loses every comparison
        return Solutions(inputs[:, columns.q].copy(), costs)

    def uncertainty(self, frames: np.ndarray, q: Array) -> Array:
        """(n, free): how far each coordinate would wander from `q`, per metre of noise in the markers."""
        columns = self._columns
        deviations = np.empty_like(q)
        for rows in batches(len(frames), _BATCH):
            inputs = self.inputs(frames[rows])
            inputs[:, columns.q] = q[rows]
            inputs[:, columns.closing] = POLISH.closing
            # Every marker that is present is taken to be equally noisy, whatever its weight.
            inputs[:, columns.weights] = inputs[:, columns.weights] > 0
            deviations[rows] = np.sqrt(self._variances(inputs))
        return deviations


def _seen_coordinates(targets: Targets) -> np.ndarray:
    """(free,): flags those that can change a frame's cost. A toe without markers cannot."""
    moved_by = freedoms_of(targets.tree).moved_by
    moves_a_marker = np.any([moved_by[marker.body] for marker in targets.markers], axis=0)
    return np.asarray(moves_a_marker | (targets.pulls > 0) | bool(targets.tree.model.constraints))


def batches(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` items."""
    return [slice(first, first + size) for first in range(0, count, size)]
