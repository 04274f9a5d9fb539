"""Poses beside the markers that they were fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.targets import Targets
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Placement, Vector


@dataclass(frozen=True)
class Frames:
    """One body in every frame: `rotation` (frames, 3, 3) and `origin` (frames, 3)."""

    rotation: Array
    origin: Array

    @staticmethod
    def of(placement: Placement, count: int) -> "Frames":
        rows = [stacked(row, count) for row in placement.rotation]
        return Frames(np.stack(rows, axis=1), stacked(placement.origin, count))

    def locate(self, point: Array | tuple[float, float, float]) -> Array:
        return np.asarray(self.origin + (self.rotation.reshape(-1, 3) @ point).reshape(-1, 3))

    def seen_from(self, other: "Frames") -> "Frames":
        back = other.rotation.transpose(0, 2, 1)
        return Frames(back @ self.rotation, np.einsum("fij,fj->fi", back, self.origin - other.origin))


def stacked(vector: Vector, count: int) -> Array:
    """(count, 3), from entries that are arrays or constants."""
    result = np.empty((count, 3))
    result[:, 0], result[:, 1], result[:, 2] = vector  # type: ignore[assignment]
    return result


def linked_bodies(targets: Targets, q: Array) -> dict[str, Frames]:
    pose = Pose(targets.tree, list(np.ascontiguousarray(q.T)))
    return {name: Frames.of(pose.body(name), len(q)) for name in targets.tree.link_of_body}


@dataclass(frozen=True, eq=False)
class Fit:
    """`q` is (frames, free). `bodies` follow from it, unless each was fitted on its own."""

    targets: Targets
    q: Array
    bodies: dict[str, Frames]

    @cached_property
    def placed(self) -> Array:
        """The model's markers, (frames, markers, 3)."""
        return np.stack([self.bodies[m.body].locate(m.location) for m in self.targets.markers], axis=1)

    @cached_property
    def residuals(self) -> Array:
        """Measured less model, each in its segment's frame: (frames, markers, 3), NaN where missing."""
        misses = self.targets.positions - self.placed
        rotations = [self.bodies[marker.body].rotation for marker in self.targets.markers]
        return np.stack([np.einsum("fji,fj->fi", r, misses[:, k]) for k, r in enumerate(rotations)], axis=1)

    @cached_property
    def distances(self) -> Array:
        return np.asarray(np.sqrt(np.einsum("fmi,fmi->fm", self.residuals, self.residuals)))

    @cached_property
    def coordinates(self) -> dict[str, Array]:
        """All the model's, in degrees and metres."""
        tree, q = self.targets.tree, list(self.q.T)
        return {
            name: np.full(len(self.q), tree.coordinates[name].value(q) / factor)
            for name, factor in tree.si_factors.items()
        }


def mean_where(values: Array, counted: np.ndarray, axis: int) -> Array:
    """NaN where nothing is counted."""
    counts = counted.sum(axis=axis)
    return np.asarray(np.where(counted, values, 0.0).sum(axis=axis) / np.where(counts > 0, counts, np.nan))
