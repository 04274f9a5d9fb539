"""Poses beside the markers that they were fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.kernels import PlacementKernel
from maegeri.ik.targets import Targets
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Placement, Vector


@dataclass(frozen=True)
class BodyPoses:
    """One body's pose in every frame: `rotation` (frames, 3, 3) and `origin` (frames, 3), in metres.

    The work on them is several times quicker if the frames lie side by side in memory. Unlike `@`, `einsum`
    keeps that order and gains from it.
    """

    rotation: Array
    origin: Array

    @staticmethod
    def of(placement: Placement, frame_count: int) -> "BodyPoses":
        rows = [stacked(row, frame_count) for row in placement.rotation]
        return BodyPoses(np.stack(rows, axis=1), stacked(placement.origin, frame_count))

    @staticmethod
    def joined(parts: "list[BodyPoses]") -> "BodyPoses":
        """The frames of one after those of another."""
        rotation = np.concatenate([part.rotation for part in parts])
        return BodyPoses(rotation, np.concatenate([part.origin for part in parts]))

    def locate(self, point: Array | tuple[float, float, float]) -> Array:
        """(frames, 3): where a point of the body lies, which is (3,) or (frames, 3)."""
        return np.asarray(self.origin + np.einsum("...ij,...j->...i", self.rotation, point))

    def seen_from(self, other: "BodyPoses") -> "BodyPoses":
        """This body's poses in the axes of the `other`."""
        return BodyPoses(
            rotation=np.einsum("fki,fkj->fij", other.rotation, self.rotation),
            origin=np.einsum("fki,fk->fi", other.rotation, self.origin - other.origin),
        )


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

    @staticmethod
    def compiled(targets: Targets, q: Array) -> "Fit":
        """The same as `linked`. It is quicker for a skeleton that is used often, but compiles at first."""
        placements = PlacementKernel(targets.tree)(q)
        bodies = {
            name: BodyPoses(rotation=np.moveaxis(rows[:3], -1, 0), origin=rows[3].T)
            for name, rows in zip(targets.tree.link_of_body, placements, strict=True)
        }
        return Fit(targets, q, bodies)

    @cached_property
    def placed(self) -> Array:
        """The model's markers, (frames, markers, 3)."""
        placed = np.empty(self.targets.positions.shape, order="F")
        locations = np.array([marker.location for marker in self.targets.markers])
        for body, places in self.targets.places_on.items():
            poses = self.bodies[body]
            turned = locations[places] @ poses.rotation.transpose(1, 2, 0)  # (3, markers, frames)
            placed[:, places] = (turned + poses.origin.T[:, None]).T
        return placed

    @cached_property
    def residuals(self) -> Array:
        """Measured less model, each in its segment's frame: (frames, markers, 3), NaN where missing."""
        residuals = np.subtract(self.targets.positions, self.placed, order="F").T  # (3, markers, frames)
        for body, places in self.targets.places_on.items():
            in_ground = residuals.take(places, axis=1)
            residuals[:, places] = np.einsum("fji,jmf->imf", self.bodies[body].rotation, in_ground)
        return np.asarray(residuals.T)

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
