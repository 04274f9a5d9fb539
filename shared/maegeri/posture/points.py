"""Points and directions fixed in bodies: where they are, and their derivatives by the coordinates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.posture.rig import Placed, Rig

# x @ _CROSS_WITH_AXES lists x × e for the three axes e.
_CROSS_WITH_AXES = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)
_DIAGONAL = slice(0, 9, 4)  # of a 3 × 3 matrix that is laid out in a row
_NEXT_AXIS = np.array([1, 2, 0])
_PREVIOUS_AXIS = np.array([2, 0, 1])


@dataclass(frozen=True)
class BodyPoints:
    """Points and directions, each fixed in a body.

    `bodies` (n,) has their bodies' numbers in the `Rig`. `local` (n, 4) has their homogeneous coordinates in
    those bodies' frames, in metres: the last is 1 for a point and 0 for a direction.
    """

    bodies: NDArray[np.int_]
    local: Array

    @property
    def count(self) -> int:
        return len(self.bodies)


def joined(*parts: BodyPoints) -> BodyPoints:
    """The points of all the `parts`, in their order."""
    return BodyPoints(
        bodies=np.concatenate([part.bodies for part in parts]),
        local=np.concatenate([part.local for part in parts]),
    )


class PointKinematics:
    """The positions x(q) of n `points` in the ground's frame, with their first and second derivatives.

    A link with the twist (ω, v) moves a point that it carries at v + ω × x, and a direction at ω × x.
    """

    def __init__(self, rig: Rig, points: BodyPoints) -> None:
        self._rig = rig
        self._selection = _selection_matrix(points, len(rig.bodies))
        self._moved_by = rig.moved_by[points.bodies]  # (n, moving links)
        self._rows_moved_by = self._moved_by.repeat(3, axis=0)
        self._homogeneous = points.local[:, 3:]  # its 0 takes v out of a direction's velocity
        self._unit_forces = (self._homogeneous[..., None] * np.eye(3)).reshape(-1, 3)

    def locate(self, placed: Placed) -> Array:
        """x, (poses, n, 3)."""
        return self._selection @ placed.frames.transpose(0, 2, 1)

    def jacobian(self, placed: Placed, x: Array) -> Array:
        """∂x/∂q, (poses, 3·n, free).

        The velocity along an axis e is e·(v + ω × x) = (x × e)·ω + e·v: the power of a unit force along e.
        """
        wrenches = np.empty((len(x), len(self._unit_forces), 6))
        wrenches[..., :3] = (x @ _CROSS_WITH_AXES).reshape(len(x), -1, 3)
        wrenches[..., 3:] = self._unit_forces
        by_link = wrenches @ placed.twists
        by_link *= self._rows_moved_by
        if self._rig.drivers is None:
            return by_link
        return by_link @ self._rig.drivers

    def curvature(self, placed: Placed, x: Array, forces: Array) -> Array:
        """The Hessian of Σ f·x(q) for constant `forces` f (poses, n, 3), as (poses, free, free).

        For a link i that carries the link j, its entry is ωᵢ·Σ (vⱼ + ωⱼ × x) × f over the points that j
        moves. That leaves out the second derivatives of the curves that drive coupled joints.
        """
        angular = placed.twists[:, :3].transpose(0, 2, 1)
        linear = placed.twists[:, 3:].transpose(0, 2, 1)
        moments = self._moments(angular, linear, x, forces)
        half = (angular @ moments.transpose(0, 2, 1)) * self._rig.carries
        if self._rig.drivers is not None:
            half = self._rig.drivers.T @ half @ self._rig.drivers
        return np.asarray(half + half.transpose(0, 2, 1))

    def _moments(self, angular: Array, linear: Array, x: Array, forces: Array) -> Array:
        """Σ (v + ω × x) × f over the points that each link moves, (poses, moving links, 3).

        It equals (Σ x fᵀ) ω − (Σ x·f) ω + v × Σ f, whose sums one matrix product gives for all links.
        """
        outer_products = (x[..., None] * forces[:, :, None]).reshape(len(x), -1, 9)
        sums = self._moved_by.T @ np.concatenate([outer_products, forces * self._homogeneous], axis=2)
        outer_sum = sums[..., :9].reshape(len(x), -1, 3, 3)
        dot_sum = sums[..., _DIAGONAL].sum(axis=2, keepdims=True)
        force_sum = sums[..., 9:]
        moments: Array = (outer_sum * angular[:, :, None]).sum(axis=3) - dot_sum * angular
        moments += _cross(linear, force_sum)
        return moments


def _selection_matrix(points: BodyPoints, body_count: int) -> Array:
    """(n, 4·bodies), with each point's local coordinates in its body's columns of `Placed.frames`."""
    selection = np.zeros((points.count, body_count, 4))
    selection[np.arange(points.count), points.bodies] = points.local
    return selection.reshape(points.count, 4 * body_count)


def _cross(a: Array, b: Array) -> Array:
    """a × b along the last axis. On arrays this small, `np.cross` spends most of its time on preparing."""
    return a[..., _NEXT_AXIS] * b[..., _PREVIOUS_AXIS] - a[..., _PREVIOUS_AXIS] * b[..., _NEXT_AXIS]
