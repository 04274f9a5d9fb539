"""A capture's plates as the forces on each foot, for files that other programs read."""

from dataclasses import replace

import numpy as np

from maegeri.formats.captures import Capture
from maegeri.formats.loads import Loads, loads_of_plates
from maegeri.formats.markers import upright
from maegeri.gait.feet import feet_of_markers
from maegeri.gait.footing import footing_of, step_warnings

_LEFT_AT_ZERO = "Its force is written as zero there, so do not use the moments of that stance."


def loads_by_foot(capture: Capture, up: str, bodies: dict[str, str]) -> Loads:
    """With the file's axis `up` turned into y. `bodies` are the feet's names, by side."""
    capture.require_plates()
    plates = loads_of_plates(capture, up)
    floor = float(np.median(plates.items[0].point[:, 1]))
    feet = feet_of_markers(upright(capture.markers.markers_only(), up), floor) if capture.markers else None
    if feet is None:
        warning = (
            f"{capture.name} has no markers on the feet with labels that tell left from right, so each "
            "plate is written by itself, without a body. `maegeri dynamics` finds the foot from the motion."
        )
        numbered = [replace(load, name=load.name.split()[-1]) for load in plates.items]
        return Loads(capture.name, numbered, [*plates.warnings, warning])
    footing = footing_of(feet, plates.items, {side: [body] for side, body in bodies.items()})
    times = plates.items[0].times
    on_feet = [
        footing.on_foot(side, [body], times).times_by(np.where(footing.is_unknown(side, times), 0.0, 1.0))
        for side, body in bodies.items()
    ]
    warnings = [*plates.warnings, *footing.warnings, *step_warnings(footing.steps, _LEFT_AT_ZERO)]
    return Loads(capture.name, on_feet, warnings)
