"""A table of excitations, matched to a model's muscles."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.errors import InputError, quoted, unknown
from maegeri.formats.table import Table, loose_name
from maegeri.model.model import Model


class Excitations(NamedTuple):
    times: NDArray[np.float64]  # (rows,), in seconds
    values: NDArray[np.float64]  # (rows, inputs), in the model's order
    warnings: list[str]


Emg = bool | float | Mapping[str, float]
"""What full excitation is in a recording: each column's own peak (True), one value, or a value by muscle."""


def excitations_from(table: Table, model: Model, emg: Emg = False) -> Excitations:
    warnings, ranges, muscles = [], model.inputs, list(model.inputs)
    for heading in table.text_columns:
        if loose_name(heading) in map(loose_name, muscles):
            raise InputError(
                f"{table.source}: the column {quoted(heading)} holds text or nothing, not numbers."
            )
        warnings.append(
            f"{table.source}: the column {quoted(heading)} holds text or nothing, and is ignored."
        )

    values = np.zeros((len(table.times), len(muscles)))
    headings = _match_muscles(list(table.columns), list(ranges | model.paths), table.source)
    for muscle, heading in headings.items():
        if muscle not in ranges:
            warnings.append(
                f"{table.source}: '{muscle}' exerts no force in this model, so its column is ignored."
            )
            continue
        column, (low, high) = table.columns[heading], ranges[muscle]
        if emg is not False and muscle in model.paths:
            if column.min() < -0.25 * column.max():
                warnings.append(
                    f"{table.source}: {quoted(heading)} looks like raw EMG. Rectify and smooth it first."
                )
            column = np.clip(column / _maximum(emg, muscle, muscles, column), 0, 1)
        if len(outside := np.flatnonzero(~((column >= low) & (column <= high)))):
            row = f"line {table.lines[outside[0]]}" if table.lines else f"row {outside[0]}"
            cause = (
                f"{column[outside[0]]:g} is not from {low:g} to {high:g}."
                + " If this is recorded EMG, use the option `emg`." * (muscle in model.paths)
            )
            raise InputError(f"{table.source}: {row}, column {quoted(heading)}: {cause}")
        values[:, muscles.index(muscle)] = column
    if silent := [muscle for muscle in muscles if muscle not in headings]:
        warnings.append(f"{table.source} has no column for {', '.join(silent)}, which stay at rest.")
    return Excitations(table.times, values, warnings)


def _maximum(emg: Emg, muscle: str, muscles: list[str], column: NDArray[np.float64]) -> float:
    for name in emg if isinstance(emg, Mapping) else ():
        if name not in muscles:
            raise InputError(f"emg: {unknown('muscle', name, muscles)}")
    stated = emg.get(muscle, True) if isinstance(emg, Mapping) else emg
    if stated is True:
        return float(column.max()) if column.max() > 0 else 1.0
    if not isinstance(stated, int | float) or not 1e-30 < stated < 1e30:
        raise InputError(f"emg: A maximum should be a positive number, not {quoted(stated)}.")
    return stated


def table_of_columns(given: Mapping[str, ArrayLike], label: str = "excitations") -> Table:
    """A table from `time` and a list for each muscle. One number stands for a constant."""
    try:
        columns = {str(name): np.array(values, dtype=float, ndmin=1) for name, values in given.items()}
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{label}: Every column should be a list of numbers.") from None
    times = columns.pop("time", np.zeros(1))
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all() or (times[1:] <= times[:-1]).any():
        raise InputError(f"{label}.time: It should be a list of finite times that increase.")
    for name, column in columns.items():
        if not np.isfinite(column).all():
            raise InputError(f"{label}: {quoted(name)} has a value that is not a finite number.")
        if column.shape not in (times.shape, (1,)):
            raise InputError(f"{label}: {quoted(name)} should have one value, or one for each `time`.")
    return Table(label, times, columns)


def _match_muscles(headings: list[str], muscles: list[str], label: str) -> dict[str, str]:
    """The heading of each muscle that has one. Of a motion file, only the excitations are read."""
    from_motion = [heading for heading in headings if heading.lower().endswith("/excitation")]
    loosely = {loose_name(muscle): muscle for muscle in muscles}
    matched: dict[str, str] = {}
    for heading in from_motion or headings:
        name = heading.rpartition("/")[0] if from_motion else heading
        name = name.rpartition("/")[2] if name.startswith("/") else name  # OpenSim's /forceset/NAME
        if (muscle := name if name in muscles else loosely.get(loose_name(name))) is None:
            raise InputError(f"{label}: {unknown('muscle', name, muscles)}")
        if muscle in matched:
            raise InputError(
                f"{label}: both {quoted(matched[muscle])} and {quoted(heading)} name the muscle '{muscle}'."
            )
        matched[muscle] = heading
    return matched
