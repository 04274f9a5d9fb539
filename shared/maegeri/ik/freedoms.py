"""What inverse kinematics must know of each free coordinate, in radians and metres."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND, Joint

TURN = 2 * np.pi
_ROOT_TRANSLATIONS = 2  # with a rotation, as many as free a body in a plane
_VERTICAL = 0.9  # the cosine of the most that the heading's axis may lean, about 26°
_FARTHEST_BOUND = 1e3  # radians; in place of an endless range, since the methods need finite bounds
_PROBE_ANGLE = 0.1234  # radians; an angle at which no joint's curve is likely to be special
_SAME_PLACE = 1e-9  # radians or metres, which allows for rounding


@dataclass(frozen=True, eq=False)
class Freedoms:
    """Every array is (free,) unless it says otherwise."""

    default: Array
    is_angle: np.ndarray
    periodic: np.ndarray  # flags the angles to which a whole turn makes no difference
    moved_by: dict[str, np.ndarray]  # for each body, flags the coordinates that move it
    root_body: str | None  # the first body that moves freely over the ground, such as the pelvis
    root: np.ndarray  # flags the coordinates that move it
    heading: int | None  # the coordinate that turns it about the vertical
    low: Array  # the bounds that no pose may pass
    high: Array
    soft_low: Array  # where an angle is expected, which only decides between poses that fit equally
    soft_high: Array
    middle: Array  # of the soft range
    limbs: np.ndarray  # (n, free): flags each joint's coordinates, both alone and with all beyond it

    def wrapped(self, q: Array, near: Array) -> Array:
        """(..., free) with whole turns taken off, to lie as close to `near` as can be."""
        turns = np.rint((q - near) / TURN)
        return np.asarray(q - self.periodic * TURN * turns)

    def excess(self, q: Array) -> Array:
        """(..., free): the radians by which angles lie outside their soft ranges."""
        from_middle = np.abs(self.wrapped(q, self.middle) - self.middle)
        half_width = self.soft_high - self.middle
        return np.asarray(np.maximum(from_middle - half_width, 0.0) * self.is_angle)


class _Ranges(NamedTuple):
    low: Array  # (free,)
    high: Array


@lru_cache(maxsize=16)
def default_pose(tree: Tree) -> Pose:
    """It is kept, since placing the links one by one takes as long as solving dozens of frames."""
    return Pose.default(tree)


@lru_cache(maxsize=16)
def freedoms_of(tree: Tree) -> Freedoms:
    default = np.array(tree.pose({}))
    is_angle = np.array([tree.si_factors[coordinate.name] != 1 for coordinate in tree.free])
    moved_by = _coordinates_that_move(tree)
    root_body = _root_body(moved_by, is_angle)
    heading = _heading(tree, root_body) if root_body else None

    stated = _stated_ranges(tree, heading)
    half_turn = np.pi * is_angle
    soft_low = np.clip(stated.low, default - half_turn, default + half_turn)
    soft_high = np.clip(stated.high, default - half_turn, default + half_turn)
    middle = (soft_low + soft_high) / 2

    clamped = np.array([coordinate.clamped for coordinate in tree.free])
    low = np.where(clamped, stated.low, -np.inf)
    high = np.where(clamped, stated.high, np.inf)
    unbounded_angle = is_angle & np.isinf(low)
    periodic = unbounded_angle & _repeats_after_a_turn(tree)
    # A knee that slides along splines could fit a longer leg by turning right round. So such an angle
    # is confined to one turn, or to its stated range where that is wider.
    confined = unbounded_angle & ~periodic
    low[confined] = np.minimum(middle - np.pi, np.fmax(stated.low, -_FARTHEST_BOUND))[confined]
    high[confined] = np.maximum(middle + np.pi, np.fmin(stated.high, _FARTHEST_BOUND))[confined]

    return Freedoms(
        default=default,
        is_angle=is_angle,
        periodic=periodic,
        moved_by=moved_by,
        root_body=root_body,
        root=moved_by[root_body or GROUND],
        heading=heading,
        low=low,
        high=high,
        soft_low=soft_low,
        soft_high=soft_high,
        middle=middle,
        limbs=_limbs(tree, moved_by),
    )


def _coordinates_that_move(tree: Tree) -> dict[str, np.ndarray]:
    """For each body from the ground outwards, (free,) flags for the coordinates that move it."""
    moved_by = {GROUND: np.zeros(len(tree.free), bool)}
    for body in tree.model.bodies_from_root():
        flags = moved_by[body.parent].copy()
        flags[joint_coordinates(tree, body.joint)] = True
        moved_by[body.name] = flags
    return moved_by


def joint_coordinates(tree: Tree, joint: Joint) -> list[int]:
    """The free coordinates that drive the joint, directly or through a coupling."""
    return tree.movers_of([name for axis in joint.turns + joint.translations for name in axis.inputs])


def _root_body(moved_by: dict[str, np.ndarray], is_angle: np.ndarray) -> str | None:
    for body, coordinates in moved_by.items():
        translations = (coordinates & ~is_angle).sum()
        rotations = (coordinates & is_angle).sum()
        if translations >= _ROOT_TRANSLATIONS and rotations > 0:
            return body
    return None


def _heading(tree: Tree, body: str) -> int | None:
    """The first coordinate that turns the body about the vertical in the default pose."""
    pose = default_pose(tree)
    body_link = tree.link_of_body[body]
    for number, (coordinate, _) in pose.freedoms.items():
        link = tree.links[number]
        carries_body = pose.ancestor(number, body_link) == number
        axis = pose.placement(GROUND_LINK, link.parent).rotation.times(link.turn)
        if carries_body and abs(axis.y) > _VERTICAL:
            return coordinate
    return None


def _stated_ranges(tree: Tree, heading: int | None) -> _Ranges:
    """The model's own, clamped or not. The heading has none, since a subject may face any way."""
    low = np.full(len(tree.free), -np.inf)
    high = np.full(len(tree.free), np.inf)
    for j, coordinate in enumerate(tree.free):
        if coordinate.range and j != heading:
            low[j], high[j] = np.multiply(coordinate.range, tree.si_factors[coordinate.name])
    return _Ranges(low, high)


def _repeats_after_a_turn(tree: Tree) -> np.ndarray:
    """(free,): whether a whole turn of a coordinate leaves every body where it was."""
    repeats = np.ones(len(tree.free), bool)
    for link in tree.links:
        if link.displacement is None or link.index is None:
            continue
        probes = np.full((len(tree.free), 2), _PROBE_ANGLE)
        probes[link.index, 1] += TURN
        before, after = np.full(2, link.displacement.value(list(probes)))  # a constant gives one number
        change = after - before
        if any(link.turn):
            change = np.sin(change / 2)  # zero for any number of whole turns
        repeats[link.index] &= abs(change) < _SAME_PLACE
    return repeats


def _limbs(tree: Tree, moved_by: dict[str, np.ndarray]) -> np.ndarray:
    limbs = []
    for body in tree.model.bodies:
        inward = moved_by[body.parent]
        of_joint = moved_by[body.name] & ~inward
        if of_joint.any():
            of_bodies_beyond = [
                coordinates for coordinates in moved_by.values() if coordinates[of_joint].all()
            ]
            limbs.append(of_joint)
            limbs.append(np.any(of_bodies_beyond, axis=0) & ~inward)
    return np.array(limbs)
