"""Decides which forces from outside go with a motion, and where they are unknown."""

from dataclasses import dataclass, field

import numpy as np

from maegeri.dynamics.course import Course
from maegeri.dynamics.outside import (
    Outside,
    has_contact_forces,
    is_unrecorded,
    measured_wrench,
    modelled_wrenches,
    recorded_contacts,
    recorded_pushes,
    summed,
)
from maegeri.dynamics.skeleton import Skeleton
from maegeri.errors import InputError
from maegeri.formats.loads import ExternalLoad, Loads
from maegeri.formats.table import Table
from maegeri.gait.feet import Feet, feet_of_poses
from maegeri.gait.footing import Footing, footing_of, step_warnings
from maegeri.mechanics.force import Instant
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.vectors import ZERO, Vector
from maegeri.mechanics.whole_body import floor_contacts

_SMEAR_PERIODS = 0.3  # of the cutoff frequency, over which the filter spreads a sample
_BLANK = "The moments of that leg and of the root are blank there."


@dataclass(frozen=True, eq=False)
class Loading:
    """What acts from `outside` on each body. A model with two feet and measured loads has the last two."""

    outside: dict[str, Outside]
    warnings: list[str] = field(default_factory=list)
    is_simulated: bool = False
    feet: Feet | None = None
    footing: Footing | None = None


def loading_of(
    skeleton: Skeleton, motion: Table, course: Course, loads: Loads | Table | None, lowpass: float | None
) -> Loading:
    """Measured `loads` take the place of the model's contacts with the floor."""
    model = skeleton.model
    times = motion.times
    instant = skeleton.unlocked.instant(list(course.q.T.copy()), list(course.speeds.T.copy()), times)
    if loads is None and has_contact_forces(motion, model):
        loads = motion
    modelled = list(modelled_wrenches(skeleton.unlocked, instant, with_floor=loads is None))
    if loads is None:
        return Loading(summed(modelled, len(times)), _without_loads(skeleton, bool(modelled)))
    if isinstance(loads, Table):
        forces = [*recorded_contacts(loads, model, times, instant.pose), *recorded_pushes(loads, model)]
        recorded = [measured_wrench(load, times, instant.pose, lowpass) for load in forces]
        return Loading(summed([*modelled, *recorded], len(times)), is_simulated=True)
    return _measured(skeleton, instant, loads, lowpass, modelled)


def _without_loads(skeleton: Skeleton, has_its_own: bool) -> list[str]:
    if floor_contacts(skeleton.model):
        return [
            "No loads are given, so the model's own contacts stand in for them. Those change greatly with a "
            "millimetre of the pose, and suit only a motion that was simulated with them."
        ]
    if skeleton.model.floating_coordinates() and not has_its_own:
        return ["No loads are given, so the moments hold only while the body touches nothing."]
    return []


def _measured(
    skeleton: Skeleton, instant: Instant, loads: Loads, lowpass: float | None, modelled: list[AppliedWrench]
) -> Loading:
    loads.check_bodies(skeleton.model)
    times = np.asarray(instant.time)
    warnings = [*loads.warnings, *_span_warnings(loads, times)]
    wrenches = list(modelled)
    feet = footing = None
    if skeleton.feet:
        feet = feet_of_poses(times, instant.pose, skeleton.feet)
        footing = footing_of(feet, loads.items, {side: shape.bodies for side, shape in skeleton.feet.items()})
        warnings += [*footing.warnings, *step_warnings(footing.steps, _BLANK)]
        is_unrecorded_plate = [is_unrecorded(load, times) for load in loads.items if not load.body]
        for side, shape in skeleton.feet.items():
            is_unknown = footing.is_unknown(side, times, _SMEAR_PERIODS / lowpass if lowpass else 0.0)
            blanks = np.where(np.any([is_unknown, *is_unrecorded_plate], axis=0), np.nan, 0.0)
            wrenches.append(AppliedWrench(shape.bodies[0], ZERO, Vector(blanks, blanks, blanks)))
    placed = footing.loads if footing else _with_bodies_named(loads)
    wrenches += [measured_wrench(load, times, instant.pose, lowpass) for load in placed]
    return Loading(summed(wrenches, len(times)), warnings, feet=feet, footing=footing)


def _with_bodies_named(loads: Loads) -> list[ExternalLoad]:
    if not all(load.body for load in loads.items):
        raise InputError(
            f"{loads.source} does not say which bodies its forces act on, and the model has no two feet, "
            "named like `calcn_r` or `foot_l`, to give them to. Name the bodies in an ExternalLoads file."
        )
    return loads.items


def _span_warnings(loads: Loads, times: np.ndarray) -> list[str]:
    """Raises `InputError` if the loads and the motion have no time in common."""
    short = next((load for load in loads.items if is_unrecorded(load, times).any()), None)
    if short is None:
        return []
    spans = (
        f"{loads.source} runs from {short.times[0]:g} to {short.times[-1]:g} s, and the motion from "
        f"{times[0]:g} to {times[-1]:g} s."
    )
    if is_unrecorded(short, times).all():
        raise InputError(f"{spans} They need the same clock.")
    return [f"{spans} What depends on the loads is blank outside their time."]
