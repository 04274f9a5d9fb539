"""The recordings that a job tracks, as the plain columns that it keeps."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from maegeri.errors import InputError, listed
from maegeri.formats.markers import upright
from maegeri.formats.markers.arrays import as_trial, columns_of_trial
from maegeri.formats.markers.labels import match_labels
from maegeri.formats.markers.trial import Trial
from maegeri.model.model import Model

MAX_TRACKED_VALUES = 90_000  # so that the job, with these copied in, still fits in a document
_SLACK = 1e-6  # seconds
Value = TypeVar("Value")


class Markers(NamedTuple):
    columns: dict[str, list[float | None]]  # `time`, and `NAME/x` and so on by the model's names, in its axes
    warnings: list[str]


def needed_rows(
    columns: Mapping[str, Sequence[Value]], first: float, last: float, margin: int = 0
) -> dict[str, list[Value]]:
    """Those that cover the times from `first` to `last`, and up to `margin` more on either side."""
    times: Any = columns.get("time", [])
    if len(columns) < 2 or None in times or any(len(column) != len(times) for column in columns.values()):
        raise InputError("Give `time`, and as many values in each of one or more other columns.")
    if any(later <= earlier for earlier, later in itertools.pairwise(times)):
        raise InputError("The times should increase.")
    if not times or times[0] > first + _SLACK or times[-1] < last - _SLACK:
        covered = f"covers {times[0]:g} to {times[-1]:g} s" if times else "is empty"
        raise InputError(f"It {covered}, but {first:g} to {last:g} s is needed. Set `start` or a `window`.")
    first_row = int(np.searchsorted(times, first, "right")) - 1
    last_row = int(np.searchsorted(times, last))
    rows = slice(max(0, first_row - margin), last_row + margin + 1)
    needed = {name: list(column[rows]) for name, column in columns.items()}
    if sum(map(len, needed.values())) > MAX_TRACKED_VALUES:
        raise InputError(f"At most {MAX_TRACKED_VALUES:,} values can be tracked. Save it with fewer rows.")
    return needed


def markers_of(recording: Trial | Mapping[str, Any], model: Model, up: str) -> Markers:
    """Those of the model that the recording has."""
    trial = upright(as_trial(recording).markers_only(), up)
    names = [marker.name for marker in model.markers]
    matches = match_labels(names, trial, subject=None)
    if not matches.columns:
        raise InputError(
            f"It has none of the model's markers. It has {listed(trial.labels)}; "
            f"the model has {listed(names) or 'none'}."
        )
    own = Trial(list(matches.columns), trial.times, trial.positions[:, list(matches.columns.values())])
    warnings = [*trial.warnings, *matches.warnings]
    if missing := [name for name in names if name not in matches.columns]:
        warnings.append(
            f"The recording has no data for the markers {listed(missing)}, so they are not tracked."
        )
    return Markers(columns_of_trial(own), warnings)


def recorded_start(columns: Mapping[str, Sequence[float]], time: float, model: Model) -> dict[str, float]:
    """As a job's `initial`: each free coordinate that is recorded, and its speed, at that time."""
    times = np.array(columns["time"])
    if len(times) < 3:
        raise InputError("It needs three rows or more to give the speeds at the start.")
    start = {}
    for coordinate in model.coordinates:
        if coordinate.name in columns and coordinate.free and not coordinate.prescribed:
            values = np.array(columns[coordinate.name])
            speeds = np.gradient(values, times, edge_order=2)
            start[coordinate.name] = float(np.interp(time, times, values))
            start[f"{coordinate.name}/speed"] = float(np.interp(time, times, speeds))
    return start
