"""A table of excitations, matched to a model's muscles."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.errors import InputError, quoted, unknown
from maegeri.formats.table import Table


class Excitations(NamedTuple):
    times: NDArray[np.float64]  # (rows,), in seconds
    values: NDArray[np.float64]  # (rows, muscles), from 0 to 1, in the model's order
    warnings: list[str]


def excitations_from(table: Table, muscles: list[str]) -> Excitations:
    warnings = []
    for heading in table.text_columns:
        if _loose(heading) in map(_loose, muscles):
            raise InputError(
                f"{table.source}: the column {quoted(heading)} holds text or nothing, not numbers."
            )
        warnings.append(
            f"{table.source}: the column {quoted(heading)} holds text or nothing, and is ignored."
        )

    values = np.zeros((len(table.times), len(muscles)))
    headings = _match_muscles(list(table.columns), muscles, table.source)
    for muscle, heading in headings.items():
        column = table.columns[heading]
        if len(outside := np.flatnonzero(~((column >= 0) & (column <= 1)))):
            row = f"line {table.lines[outside[0]]}" if table.lines else f"row {outside[0]}"
            cause = f"{column[outside[0]]:g} is not from 0 to 1."
            raise InputError(f"{table.source}: {row}, column {quoted(heading)}: {cause}")
        values[:, muscles.index(muscle)] = column
    if silent := [muscle for muscle in muscles if muscle not in headings]:
        warnings.append(f"{table.source} has no column for {', '.join(silent)}, which stay at rest.")
    return Excitations(table.times, values, warnings)


def table_of_columns(given: Mapping[str, ArrayLike]) -> Table:
    """A table from `time` and a list for each muscle. One number stands for a constant."""
    try:
        columns = {str(name): np.array(values, dtype=float, ndmin=1) for name, values in given.items()}
    except (TypeError, ValueError):
        raise InputError("excitations: Every column should be a list of numbers.") from None
    times = columns.pop("time", np.zeros(1))
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all() or (times[1:] <= times[:-1]).any():
        raise InputError("excitations.time: It should be a list of finite times that increase.")
    for name, column in columns.items():
        if column.shape not in (times.shape, (1,)):
            raise InputError(f"excitations: {quoted(name)} should have one value, or one for each `time`.")
    return Table("excitations", times, columns, text_columns=[], lines=[])


def _match_muscles(headings: list[str], muscles: list[str], label: str) -> dict[str, str]:
    """The heading of each muscle that has one. Of a motion file, only the excitations are read."""
    from_motion = [heading for heading in headings if heading.lower().endswith("/excitation")]
    loosely = {_loose(muscle): muscle for muscle in muscles}
    matched: dict[str, str] = {}
    for heading in from_motion or headings:
        name = heading.rpartition("/")[0] if from_motion else heading
        if (muscle := name if name in muscles else loosely.get(_loose(name))) is None:
            raise InputError(f"{label}: {unknown('muscle', name, muscles)}")
        if muscle in matched:
            raise InputError(
                f"{label}: both {quoted(matched[muscle])} and {quoted(heading)} name the muscle '{muscle}'."
            )
        matched[muscle] = heading
    return matched


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.casefold())
