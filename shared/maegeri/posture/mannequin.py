"""A model, prepared for posing."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import bare_tree
from maegeri.model.figure import Foot
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND
from maegeri.posture.collisions import (
    Collisions,
    Segments,
    capsules_of,
    nearest_fractions,
    segments_between,
    self_pairs,
)
from maegeri.posture.joints import Joints
from maegeri.posture.measures import Heights, Tilts
from maegeri.posture.points import BodyPoints
from maegeri.posture.request import Effector
from maegeri.posture.rig import Rig

_UNIT_RISE = 0.1  # m by which the whole weight rises for a unit of potential energy
_TOUCHING_AT_REST = 0.01  # m; capsules that come this close at rest are one piece of flesh
_LIFTED = 0.03  # m above the lowest sole, from which a foot is in the air

_InBodies: TypeAlias = Sequence[tuple[str, Iterable[float]]]
"""Pairs of a body's name and a vector in its frame."""

_shared_rig = lru_cache(maxsize=16)(Rig)


class Attachment(NamedTuple):
    """Where an effector is fixed: a `point` in the frame of a `body`, in metres."""

    body: str
    point: tuple[float, ...]


class Mannequin:
    """All that requests on one model share. A pose `q` is (free,), in radians and metres."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.tree = bare_tree(model)
        self.rig = _shared_rig(self.tree)
        self.joints = Joints(self.tree, model)
        self.markers = {marker.name: marker for marker in model.markers}
        self.masses = np.array([body.mass for body in model.bodies])
        self.centres_of_mass = self.points([(body.name, body.center_of_mass) for body in model.bodies])
        self.capsules = capsules_of(model)
        self.capsule_ends = self.points([(c.body, end) for c in self.capsules for end in c.ends])
        self.radii = np.array([capsule.radius for capsule in self.capsules])
        self.coordinates_of = {body.name: body.joint.coordinates for body in model.bodies}

    def points(self, locations: _InBodies) -> BodyPoints:
        """Points, which move with their bodies."""
        return self._body_points(locations, homogeneous=1.0)

    def directions(self, vectors: _InBodies) -> BodyPoints:
        """Directions, which only turn with their bodies."""
        return self._body_points(vectors, homogeneous=0.0)

    def soles(self, feet: Sequence[Foot]) -> BodyPoints:
        """The corners of their soles."""
        return self.points([(foot.body, corner) for foot in feet for corner in foot.sole])

    def located(self, points: BodyPoints, q: Array) -> Array:
        """Where they are in the ground's frame, (n, 3)."""
        frames = self.rig.frames_at(q)[points.bodies]
        return np.asarray(np.einsum("nij,nj->ni", frames, points.local))

    @cached_property
    def is_root(self) -> NDArray[np.bool_]:
        """Which free coordinates move a body against the ground."""
        roots = [body.name for body in self.model.bodies if body.parent == GROUND]
        names = {name for body in roots for name in self.coordinates_of[body]}
        return np.array([coordinate.name in names for coordinate in self.tree.free])

    @cached_property
    def up(self) -> Array:
        """The unit vector against gravity, or zero if there is none."""
        gravity = np.array(self.model.gravity)
        return np.asarray(-gravity / (np.linalg.norm(gravity) or 1))

    @cached_property
    def heights(self) -> Heights:
        """The measure of potential energy: Σ (a segment's share of the mass × its rise / 0.1 m)²."""
        at_rest = self.located(self.centres_of_mass, self.joints.neutral) @ self.up
        mass_shares = self.masses / (self.masses.sum() or 1)
        return Heights(self.centres_of_mass, self.up, at_rest, weights=(mass_shares / _UNIT_RISE) ** 2)

    @cached_property
    def tilts(self) -> Tilts:
        """The discomfort of the figure's `plumb` bodies, by the direction in each that points up at rest."""
        plumb = self.model.figure.plumb
        rotations = self.rig.frames_at(self.joints.neutral)[:, :, :3]
        directions = self.directions([(body, self.up @ rotations[self.rig.bodies[body]]) for body in plumb])
        return Tilts(directions, self.up, weights=np.array(list(plumb.values())))

    @cached_property
    def colliding_pairs(self) -> NDArray[np.int_]:
        """The capsules that can collide with each other, (m, 2)."""
        pairs = np.array(self_pairs(self.model, self.capsules), int).reshape(-1, 2)
        at_rest = self.located(self.capsule_ends, self.joints.neutral)
        [gaps] = Collisions(self.capsule_ends, self.radii, pairs).gaps(at_rest[None])
        return np.asarray(pairs[gaps > _TOUCHING_AT_REST])

    def feet_on_the_floor(self, q: Array) -> list[Foot]:
        """The lowest foot, and those that are about as low."""
        feet = self.model.figure.feet
        heights = [self.located(self.soles([foot]), q)[:, 1].min() for foot in feet]
        return [foot for foot, height in zip(feet, heights, strict=True) if height < min(heights) + _LIFTED]

    def attachment(self, effector: Effector, q: Array) -> Attachment:
        """Where the effector is fixed. A point in space attaches to the nearest segment in the pose `q`."""
        if effector.marker is not None:
            marker = self.markers[effector.marker]
            return Attachment(marker.body, marker.location)
        if effector.body is not None:
            return Attachment(effector.body, effector.point or (0.0, 0.0, 0.0))
        point = np.array(effector.point)
        body = self._nearest_body(point, q)
        frame = self.rig.frames_at(q)[self.rig.bodies[body]]
        rotation = frame[:, :3]
        origin = frame[:, 3]
        return Attachment(body, tuple(((point - origin) @ rotation).tolist()))

    def _nearest_body(self, point: Array, q: Array) -> str:
        """By the surfaces of the capsules, or by the bodies' origins if there are none."""
        if not self.capsules:
            origins = self.rig.frames_at(q)[1:, :, 3]  # without the ground's
            distances = np.linalg.norm(origins - point, axis=1)
            return self.model.bodies[int(distances.argmin())].name
        axes = segments_between(self.located(self.capsule_ends, q))
        fractions, _ = nearest_fractions(axes, Segments(point, along=np.zeros_like(axes.along)))
        nearest = axes.start + axes.along * fractions[:, None]
        distances = np.linalg.norm(nearest - point, axis=1) - self.radii
        return self.capsules[int(distances.argmin())].body

    def _body_points(self, vectors: _InBodies, homogeneous: float) -> BodyPoints:
        return BodyPoints(
            bodies=np.array([self.rig.bodies[body] for body, _ in vectors], int),
            local=np.array([[*vector, homogeneous] for _, vector in vectors]).reshape(-1, 4),
        )
