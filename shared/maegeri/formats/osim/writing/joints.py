"""The type and the properties of the OpenSim joint that moves as one of ours does."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from maegeri.formats.osim.functions import PER_RADIAN
from maegeri.formats.osim.skeleton import BALLS, MOTIONS, TRANSFORM_AXES
from maegeri.formats.osim.writing.functions import curve_element
from maegeri.formats.osim.writing.nodes import Inexpressible, component, named, node
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import Axis, Joint

_DIRECTIONS = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0)}
_SHAPED = ("EllipsoidJoint", "ScapulothoracicJoint", "ConstantCurvatureJoint")
_PARALLEL = 1e-4  # the sine below which OpenSim takes two axes for one


def joint_element(name: str, joint: Joint, units: Mapping[str, float]) -> tuple[Element, list[str]]:
    """Without its frames and coordinates, and the names of those coordinates in OpenSim's order."""
    if joint.ellipsoid or joint.arc or joint.winging:
        return _shaped(name, joint), _rotations_first(joint)
    for tag in (tag for tag in MOTIONS if tag not in _SHAPED):
        if (tag in BALLS) == joint.ball and _moves_as(tag, joint.rotations, joint.translations):
            return component(tag, name), _rotations_first(joint)
    if joint.ball:
        raise Inexpressible("a ball joint turns about x, y and z, and slides along all of them or none")
    if not joint.coordinates:
        raise Inexpressible("a joint without coordinates has no axes; use `location` and `orientation`")
    axes = [*_three_axes(joint.rotations, units, PER_RADIAN), *_three_axes(joint.translations, units, 1.0)]
    transform = node("SpatialTransform", None, *map(named, axes, TRANSFORM_AXES))
    return component("CustomJoint", name, transform), _rotations_first(joint)


def _rotations_first(joint: Joint) -> list[str]:
    """In any other order, OpenSim's dynamics of a CustomJoint are wrong."""
    return list(dict.fromkeys(name for axis in [*joint.turns, *joint.translations] for name in axis.inputs))


def _moves_as(tag: str, rotations: Sequence[Axis], translations: Sequence[Axis] = (), count: int = 6) -> bool:
    """Whether these are the first `count` motions of that type of joint, each by a coordinate of its own."""
    axes = [*rotations, *translations]
    own = [*(("r", _unit(axis)) for axis in rotations), *(("t", _unit(axis)) for axis in translations)]
    wanted = [(motion[0], _DIRECTIONS[motion[1:]]) for motion in MOTIONS[tag].split()[:count]]
    is_plain = all(axis.is_identity for axis in axes) and len({axis.coordinate for axis in axes}) == len(axes)
    return is_plain and own == wanted


def _unit(axis: Axis) -> tuple[float, ...]:
    return tuple(component / math.hypot(*axis.axis) for component in axis.axis)


def _shaped(name: str, joint: Joint) -> Element:
    winging = joint.winging
    if joint.arc and not (winging or joint.ball):
        return _curved(name, joint)
    if joint.ellipsoid and joint.ball and not winging and _moves_as("EllipsoidJoint", joint.rotations):
        return component("EllipsoidJoint", name, radii_x_y_z=joint.ellipsoid)
    is_scapula = (
        joint.ellipsoid and joint.ball and _moves_as("ScapulothoracicJoint", joint.rotations, count=3)
    )
    if not (winging and is_scapula) or winging.axis[2] or winging.location[2]:
        raise Inexpressible(
            "an ellipsoid needs `ball` and turns about x, y and z, or about y, -x and z with a winging in "
            "its own x-y plane"
        )
    return component(
        "ScapulothoracicJoint",
        name,
        thoracic_ellipsoid_radii_x_y_z=joint.ellipsoid,
        scapula_winging_axis_origin=winging.location[:2],
        scapula_winging_axis_direction=math.atan2(-winging.axis[0], winging.axis[1]),
    )


def _curved(name: str, joint: Joint) -> Element:
    lines = [axis.polynomial or [0.0, 1.0] for axis in joint.rotations]
    without_neutral = [axis.model_copy(update={"polynomial": None}) for axis in joint.rotations]
    if any(line[1:] != [1] for line in lines) or not _moves_as("ConstantCurvatureJoint", without_neutral):
        raise Inexpressible("an arc turns by three coordinates about x, z and y")
    neutral = [math.radians(line[0]) for line in lines]
    return component("ConstantCurvatureJoint", name, length=joint.arc, neutral_angle_x_z_y=neutral)


def _three_axes(axes: Sequence[Axis], units: Mapping[str, float], unit: float) -> list[Element]:
    """OpenSim always has three, of which no two may be parallel. Those that are left over do not move."""
    directions = [_unit(axis) for axis in axes]
    if any(_sine(a, b) < _PARALLEL for a, b in itertools.combinations(directions, 2)):
        raise Inexpressible("two of its axes are parallel; put a body without mass between them")
    elements = [
        node(
            "TransformAxis",
            "",
            named(curve_element(axis, units, unit), "function"),
            coordinates=axis.inputs,
            axis=direction,
        )
        for axis, direction in zip(axes, directions, strict=True)
    ]
    while len(elements) < 3:
        spare = max(np.eye(3).tolist(), key=lambda axis: min((_sine(axis, d) for d in directions), default=1))
        directions.append(tuple(spare))
        elements.append(
            node("TransformAxis", "", node("Constant", "function", value=0), coordinates="", axis=spare)
        )
    return elements


def _sine(a: Sequence[float], b: Sequence[float]) -> float:
    return float(np.linalg.norm(np.cross(a, b)))
