"""What is wrong with a start or a movement whatever its objective, in words."""

import math
from typing import cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import listed
from maegeri.formats.motion import Motion
from maegeri.mechanics.closing import NOTICEABLY_OPEN
from maegeri.mechanics.forces.contact import Touch, hertz_factor
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.forces import Contact
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

# Running loads a foot with about three body weights, so no intended start presses harder than this.
_MOST_WEIGHTS, _USUAL_GRAVITY = 10, 9.81
_WHOLE_TURN = 360  # a wider range says nothing; OpenSim gives one of ±573° where a model states none
FAR_DEGREES, FAR_METRES = 20, 0.05  # beyond a range; a hard kick presses a soft stop by about half that


def buried_start(pose: Pose) -> list[str]:
    """A warning if the starting pose lies so deep in an obstacle that it will be thrown out."""
    model = pose.tree.model
    depths = {contact: max(cast(float, Touch(pose, contact).depth), 0.0) for contact in model.contacts}
    force = sum(cast(float, hertz_factor(contact)) * depth**1.5 for contact, depth in depths.items())
    weight = _USUAL_GRAVITY * sum(body.mass for body in model.bodies)
    if not force > _MOST_WEIGHTS * weight > 0:
        return []
    deepest = max(depths, key=depths.__getitem__)
    return [
        f"The body starts inside {_obstacle_of(deepest, model)}: '{deepest.name}' lies "
        f"{100 * depths[deepest]:.1f} cm deep, and the contacts push with {force / weight:,.0f} times its "
        "weight. Lift it out with `initial`, or with the model's default pose."
    ]


def _obstacle_of(contact: Contact, model: Model) -> str:
    return "the floor" if contact.name in floor_contacts(model) else "an obstacle"


def beyond_ranges(model: Model, motion: Motion) -> list[str]:
    """A warning if free coordinates go far beyond their ranges.

    A coordinate's limit stands in for a range that is missing, or that is wider than a whole turn.
    """
    angles = model.angles()
    limits = {limit.coordinate: limit.range for limit in model.limits}
    found = []
    # Models give the place of a body that walks a range of a few metres, and mean nothing by it.
    roots = [body for body in model.bodies if body.parent == GROUND and floor_contacts(model)]
    roaming = {name for body in roots for axis in body.joint.translations for name in axis.inputs}
    for coordinate in (c for c in model.coordinates if c.free and c.name not in roaming):
        name, values = coordinate.name, motion[coordinate.name]
        low, high = coordinate.range or (-math.inf, math.inf)
        if name in limits and (not coordinate.range or (name in angles and high - low > _WHOLE_TURN)):
            low, high = sorted(limits[name])
        far, unit = (FAR_DEGREES, "°") if name in angles else (FAR_METRES, " m")
        beyond = np.fmax(np.maximum(low - values, values - high), 0.0)  # which passes over NaN
        if beyond[row := beyond.argmax()] > far:
            reached = f"{values[row]:.4g}{unit} at {motion['time'][row]:.3g} s"
            found.append(f"{name} reaches {reached} (its range is {low:.4g} to {high:.4g}{unit})")
    return [f"The movement goes far out of range: {listed(found)}."] if found else []


def open_loops(model: Model, motion: Motion) -> list[str]:
    """A warning if a loop opens noticeably, as it does where a linkage locks or a step is too long for it."""
    found = []
    for constraint in model.constraints:
        gaps = motion[f"constraint/{constraint.name}/gap"]
        if gaps[row := np.nan_to_num(gaps).argmax()] > NOTICEABLY_OPEN:
            found.append(f"'{constraint.name}' by {1000 * gaps[row]:.2g} mm at {motion['time'][row]:.3g} s")
    return [f"The movement opens a closed loop: {listed(found)}. Try a finer accuracy."] if found else []


def free_coordinates(tree: Tree, motion: Motion) -> list[Array]:
    """The motion's `q`, each (rows,) in SI units."""
    return [motion[coordinate.name] * tree.si_factors[coordinate.name] for coordinate in tree.free]
