"""A motion file's columns, matched to a model's coordinates."""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError, quoted
from maegeri.formats.opensim_header import NO_UNIT
from maegeri.formats.table import Table, loose_name
from maegeri.model.model import Model

_ANGLE_UNITS = ("deg", "degree", "degrees", "°", "rad", "radian", "radians")
# OpenSim heads a state /jointset/JOINT/COORDINATE/value, and an output /jointset/JOINT/COORDINATE|value.
_PATH = re.compile(r"(?:.*/)?(?P<of_value>[^/]+)[/|]value|/jointset/[^/]+/(?P<alone>[^/|]+)")
_WITH_UNIT = re.compile(r"(?P<name>.*?)(?: *[(\[](?P<unit>\w+|°)[)\]])?", re.DOTALL)
_FAR_OUT = 90  # degrees beyond a range, at which radians were probably degrees
_STILL = 0.05  # degrees or radians; below it, either reading is much the same pose


class Coordinates(NamedTuple):
    """`time` and each coordinate that a table has, in degrees or metres."""

    columns: dict[str, list[float]]
    warnings: list[str]


def coordinates_from(table: Table, model: Model) -> Coordinates:
    """Columns that name no coordinate are passed over."""
    names, angles = {loose_name(name): name for name in model.coordinate_names}, model.angles()
    is_opensim = table.source.lower().endswith((".mot", ".sto"))
    coupled = {c.name for c in model.coordinates if c.radians_in_mot and is_opensim}
    columns, by_header = {"time": table.times}, {}
    for heading in table.headings:
        label, unit = _label_and_unit(heading)
        if (name := names.get(loose_name(label))) is None:
            continue
        if name in columns:
            raise InputError(f"{table.source}: the column {quoted(heading)} repeats '{name}'.")
        values, unit = table.column(heading), (unit or table.units.get(heading, "")).lower()
        allowed = _ANGLE_UNITS if name in angles else ("m",)
        if unit not in ("", "-", *allowed):
            raise InputError(
                f"{table.source}: the column {quoted(heading)} is in {quoted(unit)}, not {allowed[0]}."
            )
        if name not in angles or unit in allowed:
            in_radians = unit.startswith("rad")
        elif name in coupled:
            in_radians = True
        else:
            by_header[name] = values
            in_radians = table.angle_unit is not None and not table.angle_unit.in_degrees
        columns[name] = np.degrees(values) if in_radians else values
    if len(columns) == 1:
        raise InputError(f"{table.source} has no column for any of {', '.join(model.coordinate_names)}.")
    warnings = [*table.warnings, *_doubts(table, model, by_header)]
    return Coordinates({name: values.tolist() for name, values in columns.items()}, warnings)


def _label_and_unit(heading: str) -> tuple[str, str]:
    parts = _WITH_UNIT.fullmatch(heading)
    label, unit = (parts["name"], parts["unit"] or "") if parts else (heading, "")
    if path := _PATH.fullmatch(label):
        label = path["of_value"] or path["alone"]
    return label, unit


def _doubts(table: Table, model: Model, angles: dict[str, NDArray[np.float64]]) -> list[str]:
    """A warning if the `angles`, as they stand in the file, do not look like the unit that it gives them."""
    if not angles or (unit := table.angle_unit) is None:
        return []
    if unit.in_degrees:
        reading = f"The angles in {table.source} are read as degrees, since {unit.reason}."
        remedy = "Write `(rad)` or `(deg)` after their headings to say which they are."
        largest = max(float(np.abs(values).max()) for values in angles.values())
        if _STILL < largest <= math.pi:
            return [f"{reading} But none exceeds {largest:.3g}, so they may be radians. {remedy}"]
        if unit == NO_UNIT and any(heading.endswith("/value") for heading in table.columns):
            return [f"{reading} But they are headed like OpenSim's states, which are radians. {remedy}"]
        return [f"{reading} {remedy}"] if unit.is_doubtful else []
    reading = f"The angles in {table.source} are read as radians, since {unit.reason}."
    remedy = "If they are degrees, write `inDegrees=yes` in its header."
    for coordinate in (c for c in model.coordinates if c.name in angles):
        degrees, (low, high) = np.degrees(angles[coordinate.name]), coordinate.range or (-360, 360)
        beyond = np.maximum(max(low - _FAR_OUT, -360) - degrees, degrees - min(high + _FAR_OUT, 360))
        if beyond.max() > 0:
            return [f"{reading} That takes '{coordinate.name}' to {degrees[beyond.argmax()]:.0f}°. {remedy}"]
    return [f"{reading} {remedy}"] if unit.is_doubtful else []
