"""Recognising a biped's pelvis, hips, knees and ankles by how they move, whatever they are called.

The model is taken to stand upright and face along x when its coordinates are zero, as OpenSim's gait models
do. Each part gets its *usual name*, which is the one that it has in the built-in `walker3d`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from maegeri.errors import InputError
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import soles
from maegeri.model.model import Model
from maegeri.model.sides import SIDE_WORDS, SIDES, side_of, without_side
from maegeri.model.skeleton import GROUND, Body

_PELVIS_SLIDES = ("pelvis_tx", "pelvis_ty", "pelvis_tz")
_PELVIS_TURNS = ("pelvis_list", "pelvis_rotation", "pelvis_tilt")  # about x, y and z
_SAGITTAL_JOINTS = ("hip_flexion", "knee_angle", "ankle_angle")
_SEGMENTS = ("femur", "tibia", "foot")  # that each of those moves
_OTHER_HIP_TURNS = ("hip_adduction", "hip_rotation")  # about x and y, on the right
IN_THE_PLANE = ("pelvis_tilt", "pelvis_tx", "pelvis_ty")
OUT_OF_THE_PLANE = (
    "pelvis_list",
    "pelvis_rotation",
    "pelvis_tz",
    *(joint + side for joint in _OTHER_HIP_TURNS for side in SIDES),
)
_FOOT = re.compile("calcn|calcaneus|foot|hindfoot", re.IGNORECASE)
_ALIGNED = 0.7  # the cosine beyond which an axis counts as one of the ground's
_Z = 2


class Signed(NamedTuple):
    """The usual coordinate is `sign` times the model's `name`."""

    name: str
    sign: int


class _Freedom(NamedTuple):
    coordinate: str
    body: str
    is_turn: bool
    axis: int  # the nearest of the ground's
    sign: int


@dataclass(frozen=True)
class Anatomy:
    """The model's own names, by the usual ones."""

    coordinates: dict[str, Signed]
    bodies: dict[str, str]


def anatomy_of(model: Model) -> Anatomy:
    """Raises `InputError`, with what is missing, if the model has no two legs of three joints each."""
    pose = standing_pose(model)
    coordinates: dict[str, Signed] = {}
    bodies: dict[str, str] = {}
    legs = {side: _chain_to(model, foot_of(model, side)) for side in SIDES}
    shared = [body for body in legs[SIDES[0]] if body in legs[SIDES[1]]]
    if not shared:
        raise InputError("The model's legs hang from no common pelvis.")
    bodies["pelvis"] = shared[-1].name
    for freedom in _freedoms(pose, shared):
        names = _PELVIS_TURNS if freedom.is_turn else _PELVIS_SLIDES
        coordinates.setdefault(names[freedom.axis], Signed(freedom.coordinate, freedom.sign))

    for side, chain in legs.items():
        turns = [freedom for freedom in _freedoms(pose, chain[len(shared) :]) if freedom.is_turn]
        sagittal = [freedom for freedom in turns if freedom.axis == _Z]
        if len(sagittal) < len(_SAGITTAL_JOINTS):
            raise InputError(
                f"The model's {SIDE_WORDS[side]} leg needs a hip, a knee and an ankle that are free to turn "
                f"about z, with x forward and y up. It has {len(sagittal)} such joints."
            )
        for joint, segment, freedom in zip(_SAGITTAL_JOINTS, _SEGMENTS, sagittal, strict=False):
            coordinates[joint + side] = Signed(freedom.coordinate, freedom.sign)
            bodies[segment + side] = freedom.body
        bodies["foot" + side] = chain[-1].name
        mirrored = 1 if side == SIDES[0] else -1
        for freedom in turns:
            if freedom.body == sagittal[0].body and freedom.axis != _Z:
                usual = _OTHER_HIP_TURNS[freedom.axis] + side
                coordinates.setdefault(usual, Signed(freedom.coordinate, mirrored * freedom.sign))

    above_the_legs = [body for body in model.bodies if not side_of(body.name)]
    bodies["torso"] = max(above_the_legs or shared, key=lambda body: body.mass).name
    return Anatomy(coordinates, bodies)


def standing_pose(model: Model) -> Pose:
    tree = Tree(model)
    return Pose(tree, [0.0] * len(tree.free))


def leg_length(model: Model, anatomy: Anatomy, side: str) -> float:
    """Metres from the hip to the ankle."""
    pose = standing_pose(model)
    hip = joint_centre(pose, anatomy.coordinates["hip_flexion" + side].name)
    ankle = joint_centre(pose, anatomy.coordinates["ankle_angle" + side].name)
    return cast(float, (hip - ankle).norm())


def joint_centre(pose: Pose, coordinate: str) -> Vector:
    body = next(body for body in pose.tree.model.bodies if coordinate in body.joint.coordinates)
    return pose.point(body.name, body.joint.location_in_child)


def foot_of(model: Model, side: str) -> str:
    """The body that is named so, or else the first that can touch the floor."""
    own = [body.name for body in model.bodies_from_root() if side_of(body.name) == side]
    touching = {sole.body for sole in soles(model, side)}
    feet = [name for name in own if _FOOT.fullmatch(without_side(name))]
    feet += [name for name in reversed(own) if name in touching]
    if not feet:
        raise InputError(
            f"The model has no {SIDE_WORDS[side]} foot: no body is named like `calcn{side}` or `foot{side}`, "
            f"and none with `{side}` in its name has contact with the floor."
        )
    return feet[0]


def _chain_to(model: Model, name: str) -> list[Body]:
    """From the body on the ground outwards."""
    by_name = {body.name: body for body in model.bodies}
    chain = []
    while name != GROUND:
        chain.append(by_name[name])
        name = by_name[name].parent
    return chain[::-1]


def _freedoms(pose: Pose, chain: list[Body]) -> Iterator[_Freedom]:
    """Those free coordinates of these bodies' joints that run along an axis of the ground."""
    tree = pose.tree
    angles = tree.model.angles()
    places = {coordinate.name: index for index, coordinate in enumerate(tree.free)}
    for body in chain:
        twists = pose.twists(GROUND_LINK, tree.link_of_body[body.name])
        for name in body.joint.coordinates:
            if places.get(name) in twists:
                twist = twists[places[name]]
                direction = np.array([*(twist.angular if name in angles else twist.linear)], float)
                axis = int(np.abs(direction).argmax())
                if abs(direction[axis]) > _ALIGNED * np.linalg.norm(direction) > 0:
                    yield _Freedom(name, body.name, name in angles, axis, int(np.sign(direction[axis])))
