"""A capture's plates as the forces on each foot, for files that other programs read."""

from dataclasses import replace

import numpy as np

from maegeri.errors import InputError
from maegeri.formats.captures import Capture
from maegeri.formats.loads import ExternalLoad, Loads, at_centre_of_pressure, loads_of_plates
from maegeri.formats.markers import upright
from maegeri.gait.feet import feet_of_markers
from maegeri.gait.footing import Footing, footing_of, step_warnings

_LEFT_AT_ZERO = "Its force is written as zero there, so do not use the moments of that stance."


def loads_by_foot(capture: Capture, up: str, bodies: dict[str, str]) -> Loads:
    """With the file's axis `up` turned into y. `bodies` are the feet's names, by side."""
    if not capture.plates:
        raise InputError(
            " ".join([f"{capture.name} has no force plate that can be read.", *capture.warnings])
        )
    plates = loads_of_plates(capture, up)
    floor = float(np.median(plates.items[0].point[:, 1]))
    feet = feet_of_markers(upright(capture.markers.markers_only(), up), floor) if capture.markers else None
    if feet is None:
        warning = (
            f"{capture.name} has no markers on the feet with labels that tell left from right, so each plate is "
            "written by itself, without a body. `maegeri dynamics` finds the foot from the motion."
        )
        numbered = [replace(load, name=load.name.split()[-1]) for load in plates.items]
        return Loads(capture.name, numbered, [*plates.warnings, warning])
    footing = footing_of(feet, plates.items, {side: [body] for side, body in bodies.items()})
    on_feet = [_on_one_foot(footing, plates.items[0], side, body) for side, body in bodies.items()]
    warnings = [*plates.warnings, *footing.warnings, *step_warnings(footing.steps, _LEFT_AT_ZERO)]
    return Loads(capture.name, on_feet, warnings)


def _on_one_foot(footing: Footing, any_plate: ExternalLoad, side: str, body: str) -> ExternalLoad:
    """The sum of its plates, which share their times. The point lies at the height of those that bear it."""
    times = any_plate.times
    own = [load for load in footing.loads if load.body == body]
    zeros = np.zeros((len(times), 3))
    force = sum((load.force for load in own), zeros)
    moment = sum((load.about_origin().torque for load in own), zeros)
    height = np.zeros(len(times))
    for load in own:
        height = np.where(load.force.any(axis=1), load.point[:, 1], height)
    whole = ExternalLoad(side.strip("_"), times, force, zeros, moment, body)
    return at_centre_of_pressure(whole.times_by(1.0 - footing.is_unknown(side, times)), height)
