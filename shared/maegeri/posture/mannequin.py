"""A model, prepared for posing."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import bare_tree
from maegeri.model.figure import Foot
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND
from maegeri.posture.collisions import Collisions, capsules_of, nearest_fractions, self_pairs
from maegeri.posture.joints import Joints
from maegeri.posture.request import Effector
from maegeri.posture.rig import Rig

_RISE = 0.1  # metres by which the whole weight rises for a unit of potential energy
_STILL_HERE = 0.01  # m; capsules that come this close at rest are one piece of flesh
_LIFTED = 0.03  # m above the lowest sole, from which a foot is in the air
_rig = lru_cache(maxsize=16)(Rig)


class Mannequin:
    """All that requests on one model share."""

    def __init__(self, model: Model) -> None:
        self.model, self.tree = model, bare_tree(model)
        self.rig, self.joints = _rig(self.tree), Joints(self.tree, model)
        self.masses = np.array([body.mass for body in model.bodies])
        self.centres = self.points([(body.name, body.center_of_mass) for body in model.bodies])
        self.capsules = capsules_of(model)
        self.ends = self.points([(capsule.body, end) for capsule in self.capsules for end in capsule.ends])
        self.radii = np.array([capsule.radius for capsule in self.capsules])
        self.markers = {marker.name: marker for marker in model.markers}
        self.coordinates_of = {
            body.name: [axis.coordinate for axis in body.joint.translations + body.joint.rotations]
            for body in model.bodies
        }
        on_ground = {
            name for body in model.bodies if body.parent == GROUND for name in self.coordinates_of[body.name]
        }
        self.root = np.array([c.name in on_ground for c in self.tree.free])

    def points(
        self, places: Sequence[tuple[str, tuple[float, ...]]], last: float = 1.0
    ) -> tuple[np.ndarray, Array]:
        """Bodies and local points, as `Points` takes them; directions if `last` is 0."""
        local = np.array([[*point, last] for _, point in places]).reshape(-1, 4)
        return np.array([self.rig.bodies[body] for body, _ in places], int), local

    def located(self, points: tuple[np.ndarray, Array], q: Array) -> Array:
        return np.asarray(np.einsum("nij,nj->ni", self.rig.frames_at(q)[points[0]], points[1]))

    @cached_property
    def heights(self) -> tuple[Array, Array, Array]:
        """The direction up, each segment's height at rest, and its weight in the potential energy."""
        gravity = np.array(self.model.gravity)
        up = -gravity / (np.linalg.norm(gravity) or 1)
        return (
            up,
            self.located(self.centres, self.joints.neutral) @ up,
            (self.masses / (self.masses.sum() or 1) / _RISE) ** 2,
        )

    @cached_property
    def plumb(self) -> tuple[np.ndarray, Array, Array, Array]:
        """What `Tilts` takes: the directions that point up at rest, up itself, and their weights."""
        up, frames, weights = (
            self.heights[0],
            self.rig.frames_at(self.joints.neutral),
            self.model.figure.plumb,
        )
        directions = [(body, tuple(up @ frames[self.rig.bodies[body], :, :3])) for body in weights]
        return *self.points(directions, last=0.0), up, np.array(list(weights.values()))

    @cached_property
    def pairs(self) -> np.ndarray:
        """The capsules that can collide with each other."""
        pairs = np.array(self_pairs(self.model, self.capsules), int).reshape(-1, 2)
        gaps = Collisions(*self.ends, self.radii, pairs).gaps(
            self.located(self.ends, self.joints.neutral)[None]
        )[0][0]
        return np.asarray(pairs[gaps > _STILL_HERE])

    def feet_on_the_floor(self, q: Array) -> list[Foot]:
        feet = self.model.figure.feet
        lowest = [self.located(self.points([(f.body, c) for c in f.sole]), q)[:, 1].min() for f in feet]
        return [foot for foot, height in zip(feet, lowest, strict=True) if height < min(lowest) + _LIFTED]

    def attached(self, effector: Effector, q: Array) -> tuple[str, tuple[float, ...]]:
        """The effector's body and point. One in space is fixed to the nearest segment in the pose `q`."""
        if effector.marker is not None:
            return self.markers[effector.marker].body, self.markers[effector.marker].location
        if effector.body is not None:
            return effector.body, effector.point or (0.0, 0.0, 0.0)
        point, frames = np.array(effector.point), self.rig.frames_at(q)
        if self.capsules:
            ends = self.located(self.ends, q)
            starts, alongs = ends[::2], ends[1::2] - ends[::2]
            nearest = starts + alongs * nearest_fractions(starts, alongs, point, 0 * starts)[0][:, None]
            body = self.capsules[int((np.linalg.norm(nearest - point, axis=1) - self.radii).argmin())].body
        else:
            body = self.model.bodies[int(np.linalg.norm(frames[1:, :, 3] - point, axis=1).argmin())].name
        frame = frames[self.rig.bodies[body]]
        return body, tuple(((point - frame[:, 3]) @ frame[:, :3]).tolist())
