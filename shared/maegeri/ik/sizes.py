"""Fits the segments' sizes and the pose together to one frame, by least squares.

The unknowns are the logarithm of each segment's factor, which keeps the factor positive, and then the
free coordinates. The sum of squares is the cost in `objective`, plus weak terms that settle what the
markers leave open.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.fit import stacked
from maegeri.ik.freedoms import Freedoms
from maegeri.ik.resizing import resized_skeleton
from maegeri.ik.targets import Targets
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND

# A segment that is 10% larger than its neighbour costs as much as one marker that is 0.1 mm off,
# so only a segment without markers follows its neighbours.
_LIKENESS = 1e-3  # m
_KEEP_SIZE = 0.01  # of the likeness; weaker still, for a segment whose neighbours have no markers either
_KEEP_POSE = 1e-6  # m per radian or metre; keeps what the markers cannot observe where it was
_CLOSING = 10.0  # times a loop's gaps, which then count far more than the markers' errors
_LARGEST_LOG_FACTOR = 1.5  # a factor of 4.5 either way, just beyond the sizes at which a trial is refused
_BOUND_SLACK = 1e-9  # so that a start on a coordinate's bound lies strictly within the solver's
_DIFFERENCE_STEP = 1e-6  # of the forward differences: far above rounding, and far below any curvature
_GRADIENT_TOLERANCE = 1e-12  # so small that the weak terms converge too
_MOST_EVALUATIONS = 60  # bounds the time for a trial that no sizes fit


class Sizes(NamedTuple):
    factors: dict[str, float]  # by segment
    q: Array  # (free,): the pose of the resized skeleton


def fit_sizes(targets: Targets, freedoms: Freedoms, start: Array) -> Sizes:
    """For `targets` of one frame, from the model's own sizes and the pose `start` (free,)."""
    from scipy.optimize import least_squares  # slow to import, and seldom needed

    problem = _SizeProblem(targets, start)
    segment_count = len(targets.tree.model.bodies)
    largest = np.full(segment_count, _LARGEST_LOG_FACTOR)
    low = np.append(-largest, freedoms.low - _BOUND_SLACK)
    high = np.append(largest, freedoms.high + _BOUND_SLACK)
    solution = least_squares(
        problem.residuals,
        np.append(np.zeros(segment_count), start),
        problem.jacobian,
        bounds=(low, high),
        gtol=_GRADIENT_TOLERANCE,
        max_nfev=_MOST_EVALUATIONS,
    )
    log_factors, q = problem.split(solution.x)
    return Sizes(problem.factors(log_factors), q)


@dataclass(frozen=True, eq=False)
class _SizeProblem:
    targets: Targets
    start: Array

    def split(self, unknowns: Array) -> tuple[Array, Array]:
        """The factors' logarithms (segments,) and the pose (free,)."""
        segment_count = len(self.targets.tree.model.bodies)
        return unknowns[:segment_count], unknowns[segment_count:]

    def factors(self, log_factors: Array) -> dict[str, float]:
        names = [body.name for body in self.targets.tree.model.bodies]
        return dict(zip(names, np.exp(log_factors).tolist(), strict=True))

    def residuals(self, unknowns: Array) -> Array:
        """(residuals,), in metres."""
        log_factors, q = self.split(unknowns)
        return np.asarray(self._residuals_of_poses(log_factors, q[None])[0])

    def jacobian(self, unknowns: Array) -> Array:
        """(residuals, unknowns). Each nudged size needs its own skeleton, but the nudged poses share one."""
        log_factors, q = self.split(unknowns)
        nudged_poses = q + _DIFFERENCE_STEP * np.eye(len(q))
        nudged_sizes = log_factors + _DIFFERENCE_STEP * np.eye(len(log_factors))
        unnudged, *by_pose = self._residuals_of_poses(log_factors, np.vstack([q, nudged_poses]))
        by_size = [self._residuals_of_poses(nudged, q[None]) for nudged in nudged_sizes]
        return np.asarray((np.vstack([*by_size, *by_pose]) - unnudged).T / _DIFFERENCE_STEP)

    def _residuals_of_poses(self, log_factors: Array, poses: Array) -> Array:
        """(n, residuals), for `poses` (n, free) of one resized skeleton."""
        targets = self.targets
        pose = Pose(Tree(resized_skeleton(targets.tree.model, self.factors(log_factors))), list(poses.T))
        of_markers = self._marker_residuals(pose, len(poses))
        of_loops = [np.full((1, len(poses)), _CLOSING * gap.size).T for gap in flat(gaps_at(pose))]
        of_pulls = np.sqrt(targets.pulls) * (poses - targets.pulled_to)
        of_pose = _KEEP_POSE * (poses - self.start)
        of_sizes = np.tile(self._size_residuals(log_factors), (len(poses), 1))
        return np.hstack([of_markers, *of_loops, of_pulls, of_pose, of_sizes])

    def _marker_residuals(self, pose: Pose, count: int) -> Array:
        """(n, 3·markers): √wᵢ·(model markerᵢ − measured markerᵢ), with weights that add up to 1."""
        targets = self.targets
        by_name = pose.markers()
        placed = np.stack([stacked(by_name[marker.name], count) for marker in targets.markers], axis=1)
        shares = targets.weights / targets.weights.sum()
        weighted = (placed - targets.positions) * np.sqrt(shares)[:, None]
        return np.asarray(weighted.reshape(count, -1))

    def _size_residuals(self, log_factors: Array) -> Array:
        """These draw each segment towards its parent's factor, and far more weakly towards 1."""
        bodies = self.targets.tree.model.bodies
        log_of = {body.name: log for body, log in zip(bodies, log_factors, strict=True)}
        from_parents = [log_of[body.parent] - log_of[body.name] for body in bodies if body.parent != GROUND]
        likeness = _LIKENESS / np.sqrt(len(self.targets.markers))  # as a marker's share of the weight is
        return np.asarray(likeness * np.concatenate([from_parents, _KEEP_SIZE * log_factors]))
