"""A table of excitations, matched to a model's muscles."""

import difflib
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maegeri.errors import InputError, listed, quoted, unknown
from maegeri.formats.table import Table, loose_name
from maegeri.model.model import Model

_SLACK = 1e-4  # by which an optimiser such as Moco's may overstep its bounds
# Maegeri writes NAME/excitation, CMC and SCONE NAME.excitation, and a reporter /forceset/NAME|excitation.
_EXCITATION = re.compile(r"(?P<name>.+?)(?:/excitation|[.|](?:excitation|control))", re.IGNORECASE)
# What stands beside the controls in a table of OpenSim's states, or in a solution of Moco.
_STATE = re.compile(
    r".+[/.|](?:value|speed|accel|activation|fiber_length|fiber_velocity|normalized_tendon_force"
    r"|dissipatedEnergy|implicitderiv_\w+)|(?:lambda|gamma)_cid\w+",
    re.IGNORECASE,
)
_LIKE_A_SLIP = 0.8  # the likeness to a muscle's name at which a heading was probably meant as that


class Excitations(NamedTuple):
    times: NDArray[np.float64]  # (rows,), in seconds
    values: NDArray[np.float64]  # (rows, inputs), in the model's order
    warnings: list[str]


Emg = bool | float | Mapping[str, float]
"""What full excitation is in a recording: each column's own peak (True), one value, or a value by muscle."""


def excitations_from(table: Table, model: Model, emg: Emg = False) -> Excitations:
    ranges, muscles = model.inputs, list(model.inputs)
    headings, warnings = _match_muscles(table, model)
    warnings = [*table.warnings, *warnings]
    values = np.zeros((len(table.times), len(muscles)))
    places = {muscle: place for place, muscle in enumerate(muscles)}
    for muscle, heading in headings.items():
        if muscle not in ranges:
            warnings.append(
                f"{table.source}: '{muscle}' exerts no force in this model, so its column is ignored."
            )
            continue
        column, (low, high) = table.column(heading), ranges[muscle]
        if emg is not False and muscle in model.muscle_names:
            if column.min() < -0.25 * column.max():
                warnings.append(
                    f"{table.source}: {quoted(heading)} looks like raw EMG. Rectify and smooth it first."
                )
            column = np.clip(column / _maximum(emg, muscle, muscles, column), 0, 1)
        is_within = (column >= low - _SLACK) & (column <= high + _SLACK)
        if not is_within.all():
            outside = np.flatnonzero(~is_within)
            row = f"line {table.lines[outside[0]]}" if table.lines else f"row {outside[0]}"
            cause = (
                f"{column[outside[0]]:g} is not from {low:g} to {high:g}."
                + " If this is recorded EMG, use the option `emg`." * (muscle in model.muscle_names)
            )
            raise InputError(f"{table.source}: {row}, column {quoted(heading)}: {cause}")
        values[:, places[muscle]] = np.minimum(np.maximum(column, low), high)
    controlled = model.controlled_inputs
    if silent := [muscle for muscle in muscles if muscle not in headings and muscle not in controlled]:
        warnings.append(f"{table.source} has no column for {', '.join(silent)}, which stay at rest.")
    if twice := [muscle for muscle in headings if muscle in controlled]:
        warnings.append(f"The model's own controllers also excite {listed(twice)}. The two are added.")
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


def _match_muscles(table: Table, model: Model) -> tuple[dict[str, str], list[str]]:
    """The heading of each muscle or actuator that has one, and warnings of the columns that are left."""
    muscles = list(model.inputs | model.paths)
    known = {loose_name(muscle): muscle for muscle in muscles} | {muscle: muscle for muscle in muscles}
    matched: dict[str, str] = {}
    strangers, warnings = [], []
    for heading, name in _controls(table, model, known).items():
        if muscle := known.get(name) or known.get(loose_name(name)):
            if (other := matched.setdefault(muscle, heading)) != heading:
                both = f"both {quoted(other)} and {quoted(heading)}"
                raise InputError(f"{table.source}: {both} name the muscle '{muscle}'.")
        elif heading in table.text_columns:
            warnings.append(
                f"{table.source}: the column {quoted(heading)} holds text or nothing, and is ignored."
            )
        else:
            strangers.append(name)

    # CMC and Moco add reserves and residuals of their own, which the model's file lacks.
    unmatched = [muscle for muscle in muscles if muscle not in matched]
    for name in strangers:
        is_slip = difflib.get_close_matches(name[:100], unmatched, n=1, cutoff=_LIKE_A_SLIP)
        if is_slip or not (table.has_opensim_header and matched):
            raise InputError(f"{table.source}: {unknown('muscle', name, muscles)}")
    if strangers:
        warnings.append(
            f"{table.source} also drives {listed(strangers)}, which the model lacks; they are ignored."
        )
    return matched, warnings


def _controls(table: Table, model: Model, known: Mapping[str, str]) -> dict[str, str]:
    """The headings of the columns that may hold excitations, each with the name that it gives."""
    marked = {h: _last_step(found["name"]) for h in table.headings if (found := _EXCITATION.fullmatch(h))}
    others = [h for h in table.headings if h not in marked and (h in known or not _STATE.fullmatch(h))]
    plain = {heading: _last_step(heading) for heading in others}
    if not marked and not plain and table.headings:
        raise InputError(
            f"{table.source} holds states, such as {quoted(table.headings[0])}, but no excitations."
        )
    if not marked:
        return plain
    if any(heading.lower().endswith("/excitation") for heading in marked):
        return marked  # a motion file, which marks all of them
    # CMC leaves some actuators unmarked, and SCONE has hundreds of channels beside its excitations.
    taken = {*marked.values(), *model.coordinate_names}
    return marked | {heading: name for heading, name in plain.items() if name in known and name not in taken}


def _last_step(name: str) -> str:
    """Of a path such as OpenSim's /forceset/NAME."""
    return name.rpartition("/")[2] if name.startswith("/") else name
