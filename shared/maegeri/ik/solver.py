"""Lowers the costs of many frames at once, a frame in each lane."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import maximum
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.methods import METHODS, Search
from maegeri.ik.objective import Cost, Frame
from maegeri.ik.targets import Targets
from maegeri.mechanics.linear import Factors
from maegeri.mechanics.vectors import Vector
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

_LANES = 8
BATCH = 512  # frames at a time, which bounds the memory
_freedoms = lru_cache(maxsize=16)(Freedoms)


class Effort(NamedTuple):
    """A solve starts with this `caution`, and ends when less than a share plus an amount is left to gain."""

    caution: float
    relative: float
    absolute: float  # m²
    rounds: int


class Solver:
    def __init__(self, targets: Targets, method: str, threads: int = 1) -> None:
        self.targets, self.freedoms, self._threads = targets, _freedoms(targets.tree), threads
        self._size = len(targets.tree.free)
        described = f"{source_hash()} {targets.tree.signature} {[marker.name for marker in targets.markers]}"
        self._round, self._measure = (
            Kernel.remembered(
                kernel_cache(), f"{described} {name}", partial(self._build, *recipe), always=True
            )
            for name, recipe in ((method, METHODS[method]), ("measure", (_measurement, 1)))
        )

    def data(self, frames: np.ndarray) -> Array:
        """(frames, channels): each frame's input, with room for a pose and a caution."""
        targets, size = self.targets, self._size
        positions = targets.positions[frames]
        weights = targets.weights * (present := ~np.isnan(positions[..., 0]))
        rows = np.zeros((len(frames), 3 * size + 1 + 4 * len(targets.markers)))
        rows[:, size + 1 : 3 * size + 1] = np.concatenate([targets.pulls, targets.pulled_to])
        rows[:, 3 * size + 1 :] = np.hstack(
            [
                weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300),
                np.where(present[..., None], positions, 0.0).reshape(len(frames), -1),
            ]
        )
        return rows

    def lower(self, data: Array, starts: Array, effort: Effort) -> tuple[Array, Array]:
        """Poses (n, free) and their costs (n,), from `starts`. It writes into `data`."""
        size, costs, going = self._size, np.empty(len(data)), np.arange(len(data))
        data[:, :size], data[:, size] = starts, effort.caution
        for _ in range(effort.rounds):
            results = self._round(data[going, None])[0]
            data[going, :size], costs[going], data[going, size] = (
                results[:size].T,
                results[size],
                results[size + 1],
            )
            going = going[results[size + 2] > effort.relative * results[size] + effort.absolute]
            if not len(going):
                break
        return data[:, :size].copy(), np.fmin(costs, np.inf)

    def holding(self, data: Array, held: np.ndarray, at: Array) -> Array:
        """A copy of `data` in which the `held` coordinates are pulled firmly to the poses `at`."""
        size, data = self._size, data.copy()
        data[:, size + 1 : 2 * size + 1][:, held] = 1e3
        data[:, 2 * size + 1 : 3 * size + 1][:, held] = at[:, held]
        return data

    def solve(self, frames: np.ndarray, starts: Array, effort: Effort) -> tuple[Array, Array]:
        """The same for any number of frames, on all threads."""

        def part(rows: slice) -> tuple[Array, Array]:
            return self.lower(self.data(frames[rows]), starts[rows], effort)

        parts = [slice(first, first + BATCH) for first in range(0, max(len(frames), 1), BATCH)]
        with ThreadPoolExecutor(self._threads) as pool:
            poses, costs = zip(*(pool.map if len(parts) > 1 else map)(part, parts), strict=True)
        return np.concatenate(poses), np.concatenate(costs)

    def uncertainty(self, frames: np.ndarray, q: Array) -> Array:
        """(frames, free): how far each coordinate would wander per unit of noise in the markers present."""
        size, spreads = self._size, np.empty_like(q)
        for first in range(0, len(frames), BATCH):
            rows = slice(first, first + BATCH)
            data = self.data(frames[rows])
            weights = data[:, 3 * size + 1 : 3 * size + 1 + len(self.targets.markers)]
            data[:, :size], weights[:] = q[rows], weights > 0
            spreads[rows] = np.sqrt(self._measure(data[:, None])[0].T)
        return spreads

    def _build(self, method: Callable[[Loop, Search], list[Scalar]], steps: int) -> Kernel:
        targets, size, loop = self.targets, self._size, Loop(steps)
        count, rows = len(targets.markers), np.zeros(steps, int)
        values = [lane_input(rows, channel) for channel in range(3 * size + 1 + 4 * count)]
        pulls, markers = values[size + 1 : 3 * size + 1], values[3 * size + 1 :]
        points = [Vector(*markers[count + 3 * k : count + 3 * k + 3]) for k in range(count)]
        cost_at = partial(
            Cost, targets.tree, targets.markers, Frame(pulls[:size], pulls[size:], markers[:count], points)
        )
        search = Search(
            cost_at, values[:size], values[size], self.freedoms.low.tolist(), self.freedoms.high.tolist()
        )
        results = method(loop, search)
        return Kernel(loop, results, input_shape=(1, len(values)), lanes=_LANES, cache_folder=kernel_cache())


def _measurement(loop: Loop, search: Search) -> list[Scalar]:
    """The diagonal of the matrix's inverse. A coordinate that only its pull holds counts as loose."""
    cost, size = search.cost_at(search.start), len(search.start)
    variances = Factors(cost.matrix([1e-9] * size)).inverse_diagonal()
    unpulled = cost.matrix([1e-9] * size, pulled=False)
    return [maximum(variance, 1.0 / unpulled[j][j]) for j, variance in enumerate(variances)]
