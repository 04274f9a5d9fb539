"""The solver's two compiled functions, and the plain tables of numbers that go in and come out.

A kernel works on many frames at once, one in each lane. Its input has a row for each frame.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from maegeri.compiler.budget import expect, within_budget
from maegeri.compiler.functions import maximum
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.ik.freedoms import freedoms_of
from maegeri.ik.methods import METHODS
from maegeri.ik.methods.rounds import FrameProblem
from maegeri.ik.objective import FrameTargets, frame_cost
from maegeri.ik.targets import Targets
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.linear import Factors
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.model.skeleton import Marker
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

LANES = 8  # frames side by side at most, which fill the widest vector registers with doubles
_VARIANCE_DAMPING = 1e-9  # gives a coordinate that no marker sees a huge variance, but a finite one


@dataclass(frozen=True)
class Columns:
    """Where each quantity lies in a row of input. `FrameProblem` and `FrameTargets` say what they mean."""

    q: slice
    damping: int
    closing: int
    pulls: slice
    pulled_to: slice
    weights: slice
    positions: slice  # x, y and z of one marker after another
    count: int

    @staticmethod
    def of(targets: Targets) -> "Columns":
        coordinates = len(targets.tree.free)
        markers = len(targets.markers)
        q = slice(0, coordinates)
        damping = _after(q, 1)
        closing = _after(damping, 1)
        pulls = _after(closing, coordinates)
        pulled_to = _after(pulls, coordinates)
        weights = _after(pulled_to, markers)
        positions = _after(weights, 3 * markers)
        return Columns(
            q, damping.start, closing.start, pulls, pulled_to, weights, positions, count=positions.stop
        )


def _after(previous: slice, width: int) -> slice:
    return slice(previous.stop, previous.stop + width)


class RoundResults(NamedTuple):
    """The `RoundResult` of each of n frames."""

    q: Array  # (n, free)
    costs: Array  # (n,)
    damping: Array  # (n,)
    remaining: Array  # (n,)


class RoundKernel:
    """One round of the `method` named."""

    def __init__(self, targets: Targets, method: str) -> None:
        self._method = METHODS[method]
        self._kernel = _compiled(targets, method, self._trace, self._method.steps)

    def __call__(self, inputs: Array) -> RoundResults:
        """`inputs` are (n, columns)."""
        results, _ = self._kernel(inputs[:, None])
        costs, damping, remaining = results[:3]
        q = results[3:].T
        return RoundResults(q, costs, damping, remaining)

    def _trace(self, loop: Loop, problem: FrameProblem) -> list[Scalar]:
        result = self._method.trace(loop, problem)
        return [result.cost, result.damping, result.remaining, *result.q]


class VarianceKernel:
    """Each coordinate's variance per unit of variance in the markers: the diagonal of (JᵀWJ + pulls)⁻¹."""

    def __init__(self, targets: Targets) -> None:
        self._kernel = _compiled(targets, "variances", self._trace, steps=1)

    def __call__(self, inputs: Array) -> Array:
        """(n, columns) -> (n, free)."""
        results, _ = self._kernel(inputs[:, None])
        return results.T

    @staticmethod
    def _trace(loop: Loop, problem: FrameProblem) -> list[Scalar]:
        cost = problem.cost_at(problem.start)
        damping = [_VARIANCE_DAMPING] * len(problem.start)
        variances = Factors(cost.matrix(damping)).inverse_diagonal()
        # A coordinate that only its pull holds has not been measured, however firm the pull.
        of_markers = cost.matrix(damping, with_pulls=False)
        return [maximum(variance, 1.0 / of_markers[j][j]) for j, variance in enumerate(variances)]


class PlacementKernel:
    """Where each of the tree's bodies lies, in the order of its `link_of_body`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._kernel = _remembered(tree, "placements", self._build)

    def __call__(self, q: Array) -> Array:
        """(n, free) -> (bodies, 4, 3, n): the three rows of each body's rotation, and then its origin."""
        results, _ = self._kernel(q[:, None])
        return results.reshape(-1, 4, 3, len(q))

    def _build(self) -> Kernel:
        size = len(self._tree.free)
        loop = Loop(steps=1)
        pose = Pose(self._tree, [lane_input(np.zeros(1, int), column) for column in range(size)])
        placements = [pose.body(name) for name in self._tree.link_of_body]
        vectors = [vector for each in placements for vector in (*each.rotation, each.origin)]
        results = [entry for vector in vectors for entry in vector]
        return Kernel(loop, results, input_shape=(1, size), lanes=LANES, cache_folder=kernel_cache())


def _compiled(
    targets: Targets, name: str, trace: Callable[[Loop, FrameProblem], Sequence[Scalar]], steps: int
) -> Kernel:
    """It depends only on the skeleton and on which markers are used, so other trials find it in the cache."""
    tree = targets.tree
    markers = targets.markers
    columns = Columns.of(targets)

    def build() -> Kernel:
        loop = Loop(steps)
        with within_budget():
            expect(tree.depth**3 // 3)  # the factors of the longest chain's matrix
            results = trace(loop, _traced_problem(tree, markers, columns, steps))
        return Kernel(loop, results, input_shape=(1, columns.count), lanes=LANES, cache_folder=kernel_cache())

    marker_names = [marker.name for marker in markers]
    return _remembered(tree, f"{marker_names} {name}", build)


def _remembered(tree: Tree, name: str, build: Callable[[], Kernel]) -> Kernel:
    return Kernel.remembered(kernel_cache(), f"{source_hash()} {tree.signature} {name}", build, always=True)


def _traced_problem(tree: Tree, markers: list[Marker], columns: Columns, steps: int) -> FrameProblem:
    """The problem that a lane's row of input stands for."""
    row_of_step = np.zeros(steps, int)  # every step reads the lane's only row
    row = [lane_input(row_of_step, column) for column in range(columns.count)]
    xyz = row[columns.positions]
    frame = FrameTargets(
        pulls=row[columns.pulls],
        pulled_to=row[columns.pulled_to],
        weights=row[columns.weights],
        positions=[Vector(*xyz[first : first + 3]) for first in range(0, len(xyz), 3)],
        closing=row[columns.closing],
    )
    freedoms = freedoms_of(tree)
    return FrameProblem(
        cost_at=partial(frame_cost, tree, markers, frame),
        start=row[columns.q],
        damping=row[columns.damping],
        low=freedoms.low.tolist(),
        high=freedoms.high.tolist(),
    )
