"""The recordings of a lab job: reading them, and keeping them as plain data and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, NamedTuple

from maegeri.errors import Fault, InputError
from maegeri.formats.c3d.notes import Event
from maegeri.formats.captures import Capture
from maegeri.formats.loads import ExternalLoad, Loads, loads_of_plates, up_axis_of
from maegeri.formats.markers.trial import MAX_SAMPLES, Trial
from maegeri.names.resolving import blaming, loads_named
from maegeri.names.sources import Sources

MAX_FRAMES = 120_000  # in all trials; each gives some hundreds of numbers, which a report needs together
MAX_LOAD_SAMPLES = 10_000_000  # of all plates in all trials


class Files(NamedTuple):
    """A trial's `markers`, its `loads` if they are apart from those, and any reason to `skip` it."""

    markers: str
    loads: str | tuple[str, str] | None
    skip: str | None


@dataclass(frozen=True, eq=False)
class Recording:
    """Its `markers` are in the file's axes, and its `loads` have y up.

    One that has an `error` has nothing else.
    """

    name: str
    markers: Trial | None = None
    loads: Loads | None = None
    events: list[Event] = field(default_factory=list)
    mass: float | None = None
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Recordings:
    static: Recording | None
    trials: list[Recording]
    up: str


def read_recordings(
    static: str | None, trials: Sequence[Files], units: str | None, up: str | None, sources: Sources
) -> Recordings:
    """Without an axis that is `up`, the first plates say which it is, and else it is y."""
    reader = _Reader(sources, units, up)
    with blaming(("subject", "static")):
        standing = reader.read(static, None) if static else None
    recordings = []
    for markers, loads, skip in trials:
        name = PurePath(markers).name[:200]
        try:
            recordings.append(Recording(name, error=skip) if skip else reader.read(markers, loads))
        except InputError as error:
            recordings.append(Recording(name, error=str(error)))
        _check_size(recordings)
    require_a_sound_one(recordings)
    return Recordings(standing, recordings, reader.up or "y")


def require_a_sound_one(trials: Sequence[Recording]) -> None:
    if all(trial.error for trial in trials):
        raise InputError([Fault(f"trials[{k}]", trial.error or "") for k, trial in enumerate(trials[:10])])


class _Reader:
    def __init__(self, sources: Sources, units: str | None, up: str | None) -> None:
        self._sources = sources
        self._units = units
        self.up = up

    def read(self, markers: str, loads: Any) -> Recording:
        capture = self._sources.capture(markers, self._units)
        if capture.markers is None:
            raise InputError(f"{capture.name} holds no markers.")
        measured = self._of_plates(capture) if loads is None else loads_named(loads, self._sources)
        return Recording(capture.name, capture.markers.markers_only(), measured, capture.events, capture.mass)

    def _of_plates(self, capture: Capture) -> Loads:
        of_plates = up_axis_of(capture.plates)
        self.up = self.up or of_plates
        if of_plates not in (None, self.up):
            raise InputError(f"The plates of {capture.name} show that {of_plates} is up, and not {self.up}.")
        return loads_of_plates(capture, self.up)


def _check_size(recordings: list[Recording]) -> None:
    trials = [recording.markers for recording in recordings if recording.markers]
    loads = [load for recording in recordings if recording.loads for load in recording.loads.items]
    sizes = {
        "frames": (sum(len(trial.times) for trial in trials), MAX_FRAMES),
        "samples of markers": (sum(trial.positions.size // 3 for trial in trials), MAX_SAMPLES),
        "samples of forces": (sum(len(load.times) for load in loads), MAX_LOAD_SAMPLES),
    }
    for what, (size, limit) in sizes.items():
        if size > limit:
            cause = f"The trials up to this one pass the limit of {limit:,} {what}."
            raise InputError([Fault(f"trials[{len(recordings) - 1}]", cause)])


def thinned(recording: Recording, most_frames: int) -> Recording:
    """Only the mass and its markers, in evenly spaced frames."""
    assert recording.markers is not None
    trial = recording.markers
    frames = slice(None, None, len(trial.times) // most_frames + 1)
    markers = replace(trial, times=trial.times[frames], positions=trial.positions[frames])
    return Recording(recording.name, markers, mass=recording.mass)


def as_plain(recording: Recording) -> dict[str, Any]:
    """Dicts and lists, with arrays among their values."""
    loads = recording.loads
    return vars(recording) | {
        "markers": recording.markers and vars(recording.markers),
        "loads": loads and vars(loads) | {"items": [vars(load) for load in loads.items]},
    }


def recording_from(plain: Mapping[str, Any]) -> Recording:
    markers, loads = plain["markers"], plain["loads"]
    return Recording(
        name=plain["name"],
        markers=markers and Trial(**markers),
        loads=loads and Loads(**loads | {"items": [ExternalLoad(**load) for load in loads["items"]]}),
        events=[Event(*event) for event in plain["events"]],
        mass=plain["mass"],
        error=plain["error"],
    )
