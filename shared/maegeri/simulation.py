"""One forward simulation under given excitations."""

import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from maegeri.compiler.trace import Array
from maegeri.documents import read_bytes
from maegeri.errors import InputError, MaegeriWarning, quoted, unknown
from maegeri.formats.motion import Motion
from maegeri.formats.table import MAX_TABLE_BYTES, read_table
from maegeri.model.model import Accuracy, Model, load_model
from maegeri.physics.grid import SAME_INSTANT, SAMPLE_INTERVAL
from maegeri.physics.movement import Movement, Outcome
from maegeri.physics.recording import record
from maegeri.physics.waveforms import Held, Interpolated
from maegeri.problem.setup import Setup
from maegeri.settings import load_settings


def simulate(
    model: str | os.PathLike[str] | Mapping[str, Any] | Model,
    duration: float,
    excitations: str | os.PathLike[str] | Mapping[str, ArrayLike] | None = None,
    *,
    initial: Mapping[str, float] | None = None,
    accuracy: Accuracy = "standard",
    interpolate: bool = False,
    interval: float = SAMPLE_INTERVAL,
) -> Motion:
    """Simulates `duration` seconds from rest, and returns every channel at a row every `interval` seconds.

        simulate("thigh", 1.0, {"time": [0, 0.3], "rectus_femoris": [1, 0]})["hip"].max()

    `excitations` is a table's file, or its columns: `time` and values from 0 to 1 for any of the
    muscles. A row holds until the next unless `interpolate` is set. `initial` sets coordinates, in
    degrees or metres.
    """
    document = {
        "model": load_model(model),
        "duration": duration,
        "initial": initial or {},
        "accuracy": accuracy,
    }
    setup = Setup.parse(document)
    if not 1e-6 <= interval < np.inf:
        raise InputError(f"interval: It should be at least 0.000001 seconds, not {interval}.")
    times, values = _excitation_table(excitations, setup)
    waveform = Interpolated(times) if interpolate else Held(times)
    movement = Movement(setup.model, setup.initial, waveform, setup.duration, setup.accuracy)
    recording = record(movement, values, load_settings().kernel_cache, interval=interval)
    if recording.outcome is Outcome.DIVERGED:
        _warn(
            f"The simulation diverged after {recording.channels['time'][-1]:g} s, and the motion ends there. "
            "Try a finer accuracy, and check the model's masses, stiffnesses and muscle paths."
        )
    return Motion(recording.channels, setup.model.coordinate_names, recording.outcome)


def _excitation_table(
    source: str | os.PathLike[str] | Mapping[str, ArrayLike] | None, setup: Setup
) -> tuple[Array, Array]:
    """Times (rows,) from zero or before, and excitations (rows, muscles) in the model's order."""
    muscles = setup.model.muscle_names
    if source is None:
        return np.zeros(1), np.zeros((1, len(muscles)))
    if isinstance(source, Mapping):
        label, lines = "excitations", None
        times, columns = _from_columns(source)
    else:
        label = os.fspath(source)
        table = read_table(read_bytes(Path(source), MAX_TABLE_BYTES), label)
        times, columns, lines = table.times, table.columns, table.lines
        for heading in table.text_columns:
            if _loose(heading) in map(_loose, muscles):
                raise InputError(f"{label}: the column {quoted(heading)} holds no numbers.")
            _warn(f"{label}: the column {quoted(heading)} holds no numbers and is ignored.", depth=4)

    values = np.zeros((len(times), len(muscles)))
    headings = _match_muscles(list(columns), muscles, label)
    for muscle, heading in headings.items():
        column = columns[heading]
        if len(outside := np.flatnonzero(~((column >= 0) & (column <= 1)))):
            row = f"line {lines[outside[0]]}" if lines else f"row {outside[0]}"
            raise InputError(
                f"{label}: {row}, column {quoted(heading)}: {column[outside[0]]:g} is not from 0 to 1."
            )
        values[:, muscles.index(muscle)] = column
    if silent := [muscle for muscle in muscles if muscle not in headings]:
        _warn(f"{label} has no column for {', '.join(silent)}, which stay at rest.", depth=4)
    if times[0] > SAME_INSTANT:
        _warn(f"{label} starts at {times[0]:g} s; every excitation is zero before then.", depth=4)
        times = np.concatenate([[0.0, times[0] - SAME_INSTANT / 2], times])
        values = np.concatenate([np.zeros((2, len(muscles))), values])
    return times, values


def _from_columns(source: Mapping[str, ArrayLike]) -> tuple[Array, dict[str, Array]]:
    try:
        columns = {str(name): np.array(values, dtype=float, ndmin=1) for name, values in source.items()}
    except (TypeError, ValueError):
        raise InputError("excitations: Every column should be a list of numbers.") from None
    times = columns.pop("time", np.zeros(1))
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all() or (np.diff(times) <= 0).any():
        raise InputError("excitations.time: It should be a list of finite times that increase.")
    for name, column in columns.items():
        if column.shape not in (times.shape, (1,)):
            raise InputError(
                f"excitations.{name}: It should have one value, or one for each entry of `time`."
            )
    return times, columns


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


def _warn(message: str, depth: int = 3) -> None:
    warnings.warn(message, MaegeriWarning, stacklevel=depth)
