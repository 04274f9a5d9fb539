"""Markers that are in memory already: arrays by label, a data frame, or the channels of a motion."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from maegeri.errors import InputError, quoted
from maegeri.formats.markers.trial import METRES, Trial, check_size, unit_named
from maegeri.formats.motion import columns_held

_ONE_AXIS = re.compile(r"(?:marker/)?(?P<label>.+)[/_.](?P<axis>[xyz])", re.IGNORECASE)
_SHAPES = "Give `time` (frames,) and each marker's positions (frames, 3), or columns such as `RASI/x`."


def as_trial(source: Any, units: str | None = None) -> Trial:
    """Positions are in metres unless `units` says otherwise, and NaN or None where they are missing."""
    if isinstance(source, Trial):
        if units is not None:
            raise InputError("units: Give them to read_markers; this trial is in metres already.")
        return source
    columns = columns_held(source)
    if isinstance(columns, Mapping) and any(str(name).startswith("marker/") for name in columns):
        columns = {
            name: values for name, values in columns.items() if str(name).startswith(("time", "marker/"))
        }
    if not isinstance(columns, Mapping) or "time" not in columns:
        raise InputError(f"A trial is a file, what read_markers gives, or arrays by name. {_SHAPES}")
    markers = _by_label({str(name): values for name, values in columns.items() if name != "time"})
    unit = unit_named(units or "") or "m"
    try:
        positions = np.stack([np.asarray(values, float) for values in markers.values()], axis=1)
    except (TypeError, ValueError):
        raise InputError(f"The markers are not numbers of one shape. {_SHAPES}") from None
    trial = Trial(list(markers), columns["time"], positions * METRES[unit], unit)
    check_size(len(trial.times), len(trial.labels))
    if not (np.isfinite(trial.times).all() and (np.diff(trial.times) > 0).all()):
        raise InputError("A trial's times should be finite, and increase.")
    trial.positions[~np.isfinite(trial.positions).all(axis=2)] = np.nan
    return trial


def columns_of_trial(trial: Trial) -> dict[str, list[float | None]]:
    """`time` and `LABEL/x` and so on, as plain data. A gap is None."""
    trial = trial.markers_only()
    with_gaps = np.where(np.isnan(trial.positions), np.array(None), trial.positions)
    return {"time": trial.times.tolist()} | {
        f"{label}/{axis}": with_gaps[:, marker, place].tolist()
        for marker, label in enumerate(trial.labels)
        for place, axis in enumerate("xyz")
    }


def _by_label(columns: Mapping[str, Any]) -> dict[str, Any]:
    markers: dict[str, Any] = {}
    axes: dict[str, dict[str, Any]] = {}
    for name, values in columns.items():
        named = _ONE_AXIS.fullmatch(name)
        if named and np.asarray(values, object).ndim == 1:
            axes.setdefault(named["label"], {})[named["axis"].lower()] = values
        else:
            markers[name] = values
    for label, own in axes.items():
        if len(own) < 3:
            raise InputError(f"The marker {quoted(label)} needs a column for each of x, y and z.")
        markers[label] = list(zip(own["x"], own["y"], own["z"], strict=False))
    return markers
