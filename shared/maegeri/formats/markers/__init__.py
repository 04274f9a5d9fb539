"""Reading and writing recordings of markers."""

import csv
import dataclasses
import os
import warnings
from collections.abc import Callable
from pathlib import Path, PurePath

import numpy as np

from maegeri.documents import read_bytes
from maegeri.errors import InputError, MaegeriWarning, listed, unknown
from maegeri.formats.markers.c3d import read_c3d
from maegeri.formats.markers.text import marker_table_text, read_marker_table, read_trc, trc_text
from maegeri.formats.markers.trial import METRES, Trial

MAX_TRIAL_BYTES = 1_000_000_000
_READERS = {".c3d": read_c3d, ".trc": read_trc, ".csv": read_marker_table}
_WRITERS = {".trc": trc_text, ".csv": marker_table_text}
# For each axis that can be up in a recording, the rows of a rotation that turns it into y.
TURNS = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}


def read_markers(path: str | os.PathLike[str], *, units: str | None = None) -> Trial:
    """A `.c3d`, `.trc` or `.csv` file's `.labels`, `.times` and `.positions` (frames, markers, 3).

    Positions are in metres and the file's own axes, and NaN where missing. `units` overrules the file's.
    `.kinds` says which points are markers, and which are angles, forces and the like.
    """
    trial = open_trial(Path(path), units)
    for warning in trial.warnings:
        warnings.warn(warning, MaegeriWarning, stacklevel=2)
    if trial.computed:
        message = (
            f"{trial.name} has points that are not markers: {listed(list(trial.computed))}. `.kinds` says "
            f"what they are. Divide their `.positions` by {METRES[trial.unit]:g} for the file's own numbers."
        )
        warnings.warn(message, MaegeriWarning, stacklevel=2)
    return trial


def open_trial(path: Path, units: str | None = None) -> Trial:
    return read_trial(read_bytes(path, MAX_TRIAL_BYTES), path.name, units)


def read_trial(content: bytes, name: str, units: str | None = None) -> Trial:
    """From the bytes of a file called `name`."""
    suffix = PurePath(name).suffix.lower()
    if units is not None and units not in METRES:
        raise InputError(f"units: {unknown('unit', units, METRES)}")
    if suffix not in _READERS:
        raise InputError(f"{name}: {unknown('extension', suffix, _READERS)}")
    try:
        trial = _READERS[suffix](content, units)
    except (InputError, csv.Error) as error:
        raise InputError(f"{name}: {error}") from None
    return dataclasses.replace(trial, name=name, warnings=[f"{name}: {text}" for text in trial.warnings])


def upright(trial: Trial, up: str) -> Trial:
    """The trial turned so that its axis `up` becomes y."""
    # As one tall matrix, which NumPy multiplies much faster than a stack of small ones.
    turned = trial.positions.reshape(-1, 3) @ turn_of(up).T
    return dataclasses.replace(trial, positions=turned.reshape(trial.positions.shape))


def turn_of(up: str) -> np.ndarray:
    """(3, 3): the rotation that turns a recording's axis `up` into y."""
    if (axis := up.lower().removeprefix("+")) not in TURNS:
        raise InputError(f"up: {unknown('axis', up, TURNS)}")
    return np.array(TURNS[axis], float)


def trial_writer(path: Path) -> Callable[[Trial], str]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, _WRITERS)}")
    return _WRITERS[path.suffix.lower()]
