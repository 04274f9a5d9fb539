"""Writes limits, and stops as limits that set in almost at once."""

from maegeri.formats.osim.functions import PER_RADIAN
from maegeri.formats.osim.reading import is_on
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.writing.draft import Draft, same
from maegeri.formats.osim.writing.nodes import component
from maegeri.model.forces import Limit
from maegeri.model.skeleton import Coordinate, Stop

_ANGLE_ONSET, _DISTANCE_ONSET = 0.01, 1e-5  # degrees and metres


def write_limits(draft: Draft) -> None:
    """Once the joints are there, which decide whether OpenSim takes a limit in degrees or radians."""
    before = draft.parts_before("limits")
    originals = dict(zip(before, filter(is_on, draft.first.of_type("CoordinateLimitForce")), strict=False))
    was_in_radians = {name for name, c in draft.parts_before("coordinates").items() if c.radians_in_mot}
    in_radians = {name for name, c in SkeletonReader(draft.now).coordinates.items() if c["radians_in_mot"]}
    stops = [_of_stop(c, c.stop, draft.units[c.name]) for c in draft.model.coordinates if c.stop]
    for limit in [*draft.model.limits, *stops]:
        if same(limit, before.get(limit.name)) and limit.coordinate not in in_radians ^ was_in_radians:
            continue
        unit = PER_RADIAN if limit.coordinate in in_radians else 1.0
        with draft.writing("limits", limit.name):
            element = component(
                "CoordinateLimitForce",
                limit.name,
                coordinate=limit.coordinate,
                lower_limit=limit.range[0] / unit,
                upper_limit=limit.range[1] / unit,
                lower_stiffness=limit.stiffness[0] * unit,
                upper_stiffness=limit.stiffness[1] * unit,
                damping=limit.damping * unit,
                transition=limit.transition / unit,
            )
            draft.place(element, originals.get(limit.name), "ForceSet")
    draft.remove_dropped(originals, "limits")


def _of_stop(coordinate: Coordinate, stop: Stop, unit: float) -> Limit:
    per_unit = 1.0 if stop.per == "degree" else 1 / unit
    return Limit.model_construct(
        name=f"{coordinate.name}_stop",
        coordinate=coordinate.name,
        range=coordinate.range or (0, 0),
        stiffness=(stop.stiffness * per_unit,) * 2,
        damping=stop.damping * per_unit,
        transition=_DISTANCE_ONSET if unit == 1 else _ANGLE_ONSET,
    )
