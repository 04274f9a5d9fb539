"""Shapes for a model's bodies. A model has no skin, so they are made from its joints, masses and contacts."""

import math
import re
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.model.model import Model
from maegeri.model.paths import PointPath
from maegeri.model.skeleton import GROUND, Body
from maegeri.report.scene import Solid, rounded


class _Build(NamedTuple):
    """How thick a limb is drawn."""

    girth: float  # its radius, as a share of that of a cylinder of its mass
    stoutest: float  # the most that its radius may be of its length


_BARE = _Build(girth=0.8, stoutest=0.22)
_UNDER_MUSCLES = _Build(girth=0.48, stoutest=0.09)  # which need room around it
_DENSITY = 1050  # kg/m³, of a limb
_TAPER = 0.75  # a limb's far radius over its near one
_SHORTEST = 0.01  # m; a body with no greater extent only links two joints
_THINNEST = 0.008  # m
_STUMP = 0.3  # of the length of its limb
_STUMP_FLARE = 1.25  # its upper radius over that of its limb
_TRUNK = re.compile("torso|trunk|^hat$", re.IGNORECASE)
_HEAD = re.compile("head|skull", re.IGNORECASE)
_FOOT = re.compile("foot|calcn|toes", re.IGNORECASE)
# Spheres of a trunk that carries its head: forward, up, sideways and the radius. The unit is the distance
# from its joint to its centre of mass. One with a sideways offset stands for a pair.
_CHEST = [(0.04, 0.1, 0.09, 0.24), (0.03, 0.85, 0.15, 0.3), (0, 1.25, 0.36, 0.16)]
_NECK = [(0, 1.35, 0, 0.15), (0.03, 1.75, 0, 0.13)]
_SKULL = [(0.04, 2.0, 0, 0.26), (0.17, 1.72, 0, 0.12)]


def solids_of(tree: Tree) -> dict[str, list[Solid]]:
    """By body. A model that has capsules of its own is drawn with those."""
    model = tree.model
    solids: dict[str, list[Solid]] = {body.name: [] for body in model.bodies}
    if model.figure.capsules:
        for capsule in model.figure.capsules:
            solids.setdefault(capsule.body, []).append(Solid(rounded(capsule.ends), [capsule.radius] * 2))
        return solids
    at_rest = Pose.default(tree)
    has_a_head = any(_HEAD.search(body.name) for body in model.bodies)
    for body in model.bodies:
        is_upper_body = _TRUNK.search(body.name) and not has_a_head and _rise(body)[1] > _SHORTEST
        solids[body.name] = _upper_body(body) if is_upper_body else _segment(model, at_rest, body)
    if any(not isinstance(muscle.path, PointPath) for muscle in model.muscles):
        roots = [body for body in model.bodies if body.parent == GROUND and solids[body.name]]
        fixed = [body for body in roots if body.joint.rotations and not body.joint.translations]
        solids[GROUND] = [] if model.contacts else [_stump(body, solids[body.name][0]) for body in fixed]
    return solids


def _stump(limb: Body, solid: Solid) -> Solid:
    """What a limb on a fixed joint hangs from. Muscles without geometry are drawn from up there."""
    joint = np.array(limb.joint.location)
    height = _STUMP * math.dist(solid.centres[0], solid.centres[-1])
    top = np.add(joint, [0, height, 0])
    radii = solid.radii[0] * np.array([1.0, _STUMP_FLARE])
    return Solid(rounded([joint, top]), rounded(radii))


def _rise(body: Body) -> Array:
    """From a body's joint to its centre of mass."""
    return np.asarray(np.subtract(body.center_of_mass, body.joint.location_in_child))


def _upper_body(body: Body) -> list[Solid]:
    up = _rise(body)
    forward = np.cross(up, [0, 0, 1])
    size = float(np.linalg.norm(up))
    axes = np.array([forward, up, [0, 0, size]])
    solids = []
    for part in (_CHEST, _NECK, _SKULL):
        spheres = {(x, y, side * z): radius for x, y, z, radius in part for side in (1, -1)}
        centres = body.joint.location_in_child + np.array(list(spheres)) @ axes
        solids.append(Solid(rounded(centres), rounded(size * np.array(list(spheres.values())))))
    return solids


def _segment(model: Model, at_rest: Pose, body: Body) -> list[Solid]:
    """From its joint to its ends, and around its contact spheres."""
    joint = np.array(body.joint.location_in_child)
    contacts = [contact for contact in model.contacts if contact.body == body.name]
    ends = _joints_on(model, at_rest, body) or ([] if contacts else _free_ends(model, body))
    tips = [*ends, *(np.array(contact.location) for contact in contacts)]
    length = max(math.dist(joint, tip) for tip in tips)
    if length < _SHORTEST:
        return []
    build = _UNDER_MUSCLES if model.muscles and not _FOOT.search(body.name) else _BARE
    radius = build.girth * math.sqrt(body.mass / (_DENSITY * math.pi * length))
    is_hub = len(ends) >= 2  # such as a pelvis
    if not is_hub:
        radius = min(radius, build.stoutest * length)
    radius = max(_THINNEST, radius)
    centres = [joint, *tips]
    radii = [radius, *[_TAPER * radius] * len(ends), *(max(c.radius, _THINNEST) for c in contacts)]
    if is_hub:  # whose own joint may lie anywhere
        centres[0] = np.array(body.center_of_mass)
    return [Solid(rounded(np.array(centres)), rounded(radii))]


def _joints_on(model: Model, at_rest: Pose, body: Body) -> list[Array]:
    """Those of its children and of the loops that close on it, in its own frame. A kneecap is no end."""
    into_body = at_rest.body(body.name).inverse()
    children = [child for child in model.bodies if child.parent == body.name and "patella" not in child.name]
    joints = [into_body.locate(at_rest.point(c.name, c.joint.location_in_child)) for c in children]
    if not children:
        ends = [end for loop in model.constraints for end in (loop.first, loop.second)]
        joints += [Vector(*end.location) for end in ends if end.body == body.name]
    return [np.array(list(joint), float) for joint in joints]


def _free_ends(model: Model, body: Body) -> list[Array]:
    """The furthest of its markers or, without any, as far past its centre of mass again."""
    joint = body.joint.location_in_child
    markers = [np.array(marker.location) for marker in model.markers if marker.body == body.name]
    return [max(markers, key=lambda marker: math.dist(marker, joint), default=joint + 2 * _rise(body))]
