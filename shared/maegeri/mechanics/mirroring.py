"""A body's mirror image in its sagittal plane, which is that of x and y."""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.sides import side_of, without_side

# A turn is reversed about the axes that lie in the mirror, and a slide along the one that crosses it.
_OF_A_TURN, _OF_A_SLIDE = np.array([-1, -1, 1]), np.array([1, 1, -1])


class Image(NamedTuple):
    """In the mirror, a coordinate has `sign` times the value of the one of this `name`."""

    name: str
    sign: int


def partners(names: list[str]) -> dict[str, str]:
    """For each, the same part of the other side. One that has no side is its own."""
    by_side = {(without_side(name), side_of(name)): name for name in names}
    other = {"_r": "_l", "_l": "_r", "": ""}
    for name in names:
        if (without_side(name), other[side_of(name)]) not in by_side:
            raise InputError(f"'{name}' has no partner on the other side, so the model is not symmetric.")
    return {name: by_side[without_side(name), other[side_of(name)]] for name in names}


def mirror_images(tree: Tree) -> dict[str, Image]:
    """Of each free coordinate."""
    axes = coordinate_axes(tree)
    angles = tree.model.angles()
    images = {}
    for name, partner in partners(list(axes)).items():
        mirrored = axes[partner] * (_OF_A_TURN if name in angles else _OF_A_SLIDE)
        images[name] = Image(partner, -1 if (mirrored * axes[name]).sum() < 0 else 1)
    return images


def coordinate_axes(tree: Tree) -> dict[str, Array]:
    """About or along which each free coordinate moves its body, in the ground's frame, with all at zero."""
    pose = Pose(tree, [0.0] * len(tree.free))
    angles = tree.model.angles()
    axes = {coordinate.name: np.zeros(3) for coordinate in tree.free}
    for link, (index, _) in pose.freedoms.items():
        name = tree.free[index].name
        twist = pose.freedom_in(GROUND_LINK, link)
        axes[name] += np.array([*(twist.angular if name in angles else twist.linear)], float)
    return axes
