"""What a model needs before reflexes can walk it: soles, knees that stop, and every other joint held.

The constants are those of the built-in walkers, scaled to the model. Each change is told to the user.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from maegeri.errors import InputError, listed
from maegeri.gait.anatomy import (
    IN_THE_PLANE,
    OUT_OF_THE_PLANE,
    Anatomy,
    anatomy_of,
    joint_centre,
    leg_length,
    standing_pose,
)
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import soles
from maegeri.model.forces import Contact, Limit
from maegeri.model.library import builtin_document
from maegeri.model.model import Model
from maegeri.model.overrides import parse_naming_parts
from maegeri.model.parts import Note
from maegeri.model.sides import SIDES

_HELD_RANGE = 10  # degrees; a limit that leaves a joint more room than this does not hold it


class _Change(NamedTuple):
    lists: dict[str, Any]  # of the model's parts
    notes: list[str]


def require_a_free_pelvis(anatomy: Anatomy) -> None:
    if fixed := [name for name in IN_THE_PLANE if name not in anatomy.coordinates]:
        raise InputError(f"The model cannot walk: nothing in its pelvis's joint moves like {listed(fixed)}.")


def prepared(
    model: Model, anatomy: Anatomy, planar: bool, free: Collection[str], notes: Sequence[str]
) -> Model:
    """Its parts keep their places. The `free` coordinates are not held, and `notes` join the model's own."""
    moving = {
        usual: own for usual, own in anatomy.coordinates.items() if not (planar and usual in OUT_OF_THE_PLANE)
    }
    is_flat = "pelvis_list" not in moving
    walker = Model.parse(builtin_document("walker2d" if is_flat else "walker3d"))
    changes = [
        _holding(model, anatomy, {own.name for own in moving.values()} | set(free)),
        _with_limits(model, Anatomy(moving, anatomy.bodies), walker, free),
        _with_soles(model, anatomy, walker),
    ]
    said = [Note(text=text) for text in [*(note for change in changes for note in change.notes), *notes]]
    if not said:
        return model
    lists = {key: parts for change in changes for key, parts in change.lists.items()}
    return parse_naming_parts(model.model_copy(update={**lists, "notes": [*model.notes, *said]}).to_dict())


def _holding(model: Model, anatomy: Anatomy, moving: Collection[str]) -> _Change:
    """Those out of the plane are locked at zero, and all others at their defaults."""
    at_zero = {own.name for own in anatomy.coordinates.values()}
    held = [c.name for c in model.coordinates if c.free and not c.prescribed and c.name not in moving]
    coordinates = [
        c.model_copy(update={"locked": True, "default": 0.0 if c.name in at_zero else c.default})
        if c.name in held
        else c
        for c in model.coordinates
    ]
    note = f"These are locked, since no reflex drives them: {listed(held)}. `biped.free` releases one."
    return _Change({"coordinates": coordinates}, [note] if held else [])


def _with_limits(model: Model, anatomy: Anatomy, walker: Model, free: Collection[str]) -> _Change:
    """A knee needs a stop to lean on. Nothing steers the hip's rotation, yet a lock would twist the foot."""
    stopped = {limit.coordinate for limit in model.limits} | {c.name for c in model.coordinates if c.stop}
    sprung = {limit.coordinate for limit in model.limits if abs(np.ptp(limit.range)) < _HELD_RANGE}
    heaviness = _mass(model) / _mass(walker)
    added = []
    for limit in walker.limits:
        if limit.coordinate not in anatomy.coordinates:
            continue
        own, sign = anatomy.coordinates[limit.coordinate]
        has_one = own in (sprung if limit.coordinate.startswith("hip_rotation") else stopped)
        if not has_one and own not in free:
            scaled = {
                "name": f"{own[:88]}_biped_stop",
                "coordinate": own,
                "range": sorted(sign * end for end in limit.range),
                "stiffness": [heaviness * stiffness for stiffness in limit.stiffness[::sign]],
                "damping": heaviness * limit.damping,
            }
            added.append(Limit.parse(limit.to_dict() | scaled))
    unstopped = listed([limit.coordinate for limit in added])
    note = f"The model has nothing to stop {unstopped}, so they get the limits of `{walker.name}`."
    return _Change({"limits": [*model.limits, *added]}, [note] if added else [])


def _with_soles(model: Model, anatomy: Anatomy, walker: Model) -> _Change:
    """A walker's foot has its origin at the ankle, so its soles are placed from the model's ankle."""
    pose = standing_pose(model)
    added = []
    for side in (side for side in SIDES if not soles(model, side)):
        size = leg_length(model, anatomy, side) / leg_length(walker, anatomy_of(walker), side)
        ankle = joint_centre(pose, anatomy.coordinates["ankle_angle" + side].name)
        foot = anatomy.bodies["foot" + side]
        for sole in soles(walker, side):
            location = pose.body(foot).inverse().locate(ankle + Vector(*sole.location) * size)
            placed = {"body": foot, "location": [*location], "radius": size * sole.radius}
            added.append(Contact.parse(sole.to_dict() | placed))
    note = f"The model's feet have no contact with the floor, so they get the soles of `{walker.name}`."
    return _Change({"contacts": [*model.contacts, *added]}, [note] if added else [])


def _mass(model: Model) -> float:
    return sum(body.mass for body in model.bodies)
