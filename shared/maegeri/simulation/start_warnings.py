"""What a user should know of how loops and prescribed coordinates have shaped the start of a movement."""

import math
from collections.abc import Mapping

import numpy as np

from maegeri.errors import listed
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.constraints import prescriptions_of
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.redundancy import is_nearly_redundant
from maegeri.simulation.starting import Outset

_NOTICEABLE = {True: 0.1, False: 0.001}  # degrees or metres, by whether the coordinate is an angle
_FAR = math.radians(45)  # from its default, at which a coordinate may well have closed its loop another way


def moved_start(tree: Tree, given: Mapping[str, float], start: Outset) -> list[str]:
    """A warning if the loops cannot close with the values that the user has given."""
    moved = []
    for coordinate, *values in zip(tree.free, *start, strict=True):
        factor = tree.si_factors[coordinate.name]
        for key, value in zip((coordinate.name, f"{coordinate.name}/speed"), values, strict=True):
            if key in given and abs(value / factor - given[key]) > _NOTICEABLE[factor != 1]:
                moved.append(f"{key} is {value / factor:.4g} and not {given[key]:g}")
    return [f"The start has been changed to close the model's loops: {listed(moved)}."] if moved else []


def far_start(tree: Tree, given: Mapping[str, float], start: Outset) -> list[str]:
    """A warning if an OpenSim model's loops are so far open that OpenSim may close them otherwise."""
    if not tree.model.origin:
        return []
    changes = np.abs(np.array(start.q, float) - tree.pose(dict(given)))
    far = [c.name for c, change in zip(tree.free, changes, strict=True) if change > _FAR and not c.prescribed]
    if not far:
        return []
    return [f"Closing the loops takes {listed(far)} far from their defaults. OpenSim may start elsewhere."]


def restarted_curves(tree: Tree, saved: Mapping[str, float]) -> list[str]:
    """A warning if prescribed coordinates jump from where an earlier movement left them."""
    jumping = []
    for prescription in prescriptions_of(tree):
        name, factor = prescription.name, tree.si_factors[prescription.name]
        first = prescription.wanted(0.0)[0] / factor
        if abs(first - saved.get(name, first)) > _NOTICEABLE[factor != 1]:
            jumping.append(f"{name} from {saved[name]:.4g} to {first:.4g}")
    return [f"Curves in time begin again at zero, so the start jumps: {listed(jumping)}."] if jumping else []


def nearly_redundant_loops(pose: Pose) -> list[str]:
    """A warning if an OpenSim model's loops hold some motion only by the rounding of its numbers."""
    if not (pose.tree.model.origin and is_nearly_redundant(gaps_at(pose))):
        return []
    return [
        "The model's loops all but repeat what its joints say, as when a right angle has been rounded. "
        "Maegeri passes over the difference. OpenSim does not, and so may lock a part of the movement."
    ]
