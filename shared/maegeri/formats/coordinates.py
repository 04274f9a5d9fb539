"""A motion file's columns, matched to a model's coordinates."""

import re

import numpy as np

from maegeri.errors import InputError, quoted
from maegeri.formats.table import Table, loose_name
from maegeri.model.model import Model


def coordinates_from(table: Table, model: Model) -> dict[str, list[float]]:
    """`time` and each coordinate that the table has, in degrees or metres. Other columns are passed over."""
    names, angles = {loose_name(name): name for name in model.coordinate_names}, model.angles()
    is_opensim = table.source.lower().endswith((".mot", ".sto"))
    coupled = {c.name for c in model.coordinates if c.radians_in_mot and is_opensim}
    columns = {"time": table.times.tolist()}
    for heading in [*table.columns, *table.text_columns]:
        # OpenSim's states are headed /jointset/JOINT/COORDINATE/value.
        label = heading.removesuffix("/value").rpartition("/")[2] if heading.startswith("/") else heading
        parts = re.fullmatch(r"(?P<name>.*?)(?: *[(\[](?P<unit>\w+|°)[)\]])?", label)
        if parts is None or (name := names.get(loose_name(parts["name"]))) is None:
            continue
        if name in columns or heading in table.text_columns:
            raise InputError(
                f"{table.source}: the column {quoted(heading)} holds no numbers, or repeats '{name}'."
            )
        unit = (parts["unit"] or table.units.get(heading, "")).lower()
        allowed = ("deg", "degree", "degrees", "°", "rad", "radian", "radians") if name in angles else ("m",)
        if unit not in ("", "-", *allowed):
            raise InputError(
                f"{table.source}: the column {quoted(heading)} is in {quoted(unit)}, not {allowed[0]}."
            )
        in_radians = name in angles and (
            unit.startswith("rad") or (unit in ("", "-") and (name in coupled or not table.in_degrees))
        )
        columns[name] = (
            np.degrees(table.columns[heading]) if in_radians else table.columns[heading]
        ).tolist()
    if len(columns) == 1:
        raise InputError(f"{table.source} has no column for any of {', '.join(model.coordinate_names)}.")
    return columns
