"""Poses beside the markers that they were fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.targets import Targets
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Placement, Vector


@dataclass(frozen=True)
class BodyPoses:
    """One body's pose in every frame: `rotation` (frames, 3, 3) and `origin` (frames, 3), in metres."""

    rotation: Array
    origin: Array

    @staticmethod
    def of(placement: Placement, frame_count: int) -> "BodyPoses":
        rows = [stacked(row, frame_count) for row in placement.rotation]
        return BodyPoses(np.stack(rows, axis=1), stacked(placement.origin, frame_count))

    def locate(self, point: Array | tuple[float, float, float]) -> Array:
        """(frames, 3): where a point of the body lies."""
        # As one tall matrix, which NumPy multiplies much faster than a stack of small ones.
        turned = (self.rotation.reshape(-1, 3) @ point).reshape(-1, 3)
        return np.asarray(self.origin + turned)

    def seen_from(self, other: "BodyPoses") -> "BodyPoses":
        """This body's poses in the axes of the `other`."""
        back = other.rotation.transpose(0, 2, 1)
        return BodyPoses(back @ self.rotation, np.einsum("fij,fj->fi", back, self.origin - other.origin))


def stacked(vector: Vector, count: int) -> Array:
    """(count, 3), from entries that are arrays or constants."""
    result = np.empty((count, 3))
    for axis, entry in enumerate(vector):
        result[:, axis] = np.asarray(entry)
    return result


@dataclass(frozen=True, eq=False)
class Fit:
    """`q` (frames, free) is in radians and metres. `bodies` follow from it, unless each was fitted alone."""

    targets: Targets
    q: Array
    bodies: dict[str, BodyPoses]

    @staticmethod
    def linked(targets: Targets, q: Array) -> "Fit":
        """With the bodies where their joints put them."""
        pose = Pose(targets.tree, list(np.ascontiguousarray(q.T)))
        bodies = {name: BodyPoses.of(pose.body(name), len(q)) for name in targets.tree.link_of_body}
        return Fit(targets, q, bodies)

    @cached_property
    def placed(self) -> Array:
        """The model's markers, (frames, markers, 3)."""
        paths = [self.bodies[marker.body].locate(marker.location) for marker in self.targets.markers]
        return np.stack(paths, axis=1)

    @cached_property
    def residuals(self) -> Array:
        """Measured less model, each in its segment's frame: (frames, markers, 3), NaN where missing."""
        in_ground = self.targets.positions - self.placed
        in_segments = [
            np.einsum("fji,fj->fi", self.bodies[marker.body].rotation, in_ground[:, place])
            for place, marker in enumerate(self.targets.markers)
        ]
        return np.stack(in_segments, axis=1)

    @cached_property
    def distances(self) -> Array:
        """(frames, markers): the residuals' lengths, in metres."""
        return np.asarray(np.sqrt(np.einsum("fmi,fmi->fm", self.residuals, self.residuals)))

    @cached_property
    def coordinates(self) -> dict[str, Array]:
        """All the model's, free or not, each (frames,) in degrees or metres."""
        tree = self.targets.tree
        q = list(self.q.T)
        return {
            name: np.full(len(self.q), tree.coordinates[name].value(q) / factor)
            for name, factor in tree.si_factors.items()
        }


def mean_where(values: Array, counted: np.ndarray, axis: int) -> Array:
    """The mean of the values that are flagged as `counted`, and NaN where none is."""
    counts = counted.sum(axis=axis)
    totals = np.where(counted, values, 0.0).sum(axis=axis)
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))
