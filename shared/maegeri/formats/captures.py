"""All that a lab captures in one trial: markers, analog channels, force plates and events."""

import os
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import numpy as np

from maegeri.documents import read_bytes
from maegeri.errors import InputError, MaegeriWarning, unknown
from maegeri.formats.c3d.analogs import Analogs, analogs_of
from maegeri.formats.c3d.file import C3dFile
from maegeri.formats.c3d.notes import Event, events_of, mass_of
from maegeri.formats.c3d.plates import ForcePlate, plates_of
from maegeri.formats.markers import MAX_TRIAL_BYTES, read_trial
from maegeri.formats.markers.c3d import stated_unit
from maegeri.formats.markers.trial import METRES, Trial


@dataclass(frozen=True, eq=False, repr=False)
class Capture:
    """In the file's own axes. `mass` is the subject's in kilograms, if the file states it.

    `warnings` are those of the analog channels and the plates. The markers have their own.
    """

    name: str
    markers: Trial | None
    analogs: Analogs | None = None
    plates: list[ForcePlate] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    mass: float | None = None
    warnings: list[str] = field(default_factory=list)

    def require_plates(self) -> None:
        if not self.plates:
            raise InputError(" ".join([f"{self.name} has no force plate that can be read.", *self.warnings]))

    def __repr__(self) -> str:
        points = len(self.markers.labels) if self.markers else 0
        return (
            f"<Capture {self.name!r}: {points} points, {len(self.plates)} plates, {len(self.events)} events>"
        )


def read_c3d(path: str | os.PathLike[str], *, units: str | None = None) -> Capture:
    """A `.c3d` file's `.markers`, `.analogs`, `.plates`, `.events` and `.mass`.

        capture = read_c3d("walk.c3d")
        emg = capture.analogs.values[:, capture.analogs.labels.index("soleus")]

    `units` overrules its unit of length.
    """
    if not is_c3d(os.fspath(path)):
        raise InputError(f"{path} is not a .c3d file.")
    capture = open_capture(Path(path), units)
    for warning in [*(capture.markers.warnings if capture.markers else []), *capture.warnings]:
        warnings.warn(warning, MaegeriWarning, stacklevel=2)
    return capture


def read_forces(path: str | os.PathLike[str], *, units: str | None = None) -> list[ForcePlate]:
    """The force plates of a `.c3d` file, in its order and axes. `units` overrules its unit of length.

    Each has `.times` (n,), and `.force`, `.center_of_pressure` and `.free_moment` (n, 3), on the subject.
    """
    return read_c3d(path, units=units).plates


def is_c3d(name: str) -> bool:
    return PurePath(name).suffix.lower() == ".c3d"


def open_capture(path: Path, units: str | None = None) -> Capture:
    return capture_from(read_bytes(path, MAX_TRIAL_BYTES), path.name, units)


def capture_from(content: bytes, name: str, units: str | None = None) -> Capture:
    """From the bytes of any recording called `name`. Only a C3D file has more than markers."""
    if not is_c3d(name):
        return Capture(name, read_trial(content, name, units))
    try:
        file = C3dFile(content)
        unit = units or stated_unit(file) or "mm"
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if unit not in METRES:
        raise InputError(f"units: {unknown('unit', unit, METRES)}")
    markers = read_trial(content, name, units) if _has_points(file) else None
    capture = Capture(name, markers, events=events_of(file), mass=mass_of(file))
    try:
        analogs = analogs_of(file)
    except InputError as error:
        return replace(capture, warnings=[f"{name}: {error} They are left out, and so are its plates."])
    plates, doubts = plates_of(file, analogs, METRES[unit], _middle_of(markers))
    doubts = doubts if markers else [*file.warnings, *doubts]
    return replace(capture, analogs=analogs, plates=plates, warnings=[f"{name}: {text}" for text in doubts])


def _has_points(file: C3dFile) -> bool:
    """A file of forces alone may still list points, which it never sees."""
    words = file.point_words()
    return bool(((words[..., 3] >= 0) & words[..., :3].any(axis=2)).any())


def _middle_of(points: Trial | None) -> np.ndarray | None:
    """(3,): of all that was seen of the markers."""
    if points is None:
        return None
    positions = points.positions[:, [kind == "marker" for kind in points.kinds]].reshape(-1, 3)
    seen = positions[~np.isnan(positions[:, 0])]
    return seen.mean(axis=0) if len(seen) else None
