"""Runs one movement and keeps the channels of a motion file.

One kernel records the skeleton's motion and the readings at each pass. Those are interpolated to the file's
rows, and only then does another derive the channels, so that markers, for one, fit the coordinates of their
row exactly.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.force import by_axis
from maegeri.settings.folders import kernel_cache
from maegeri.simulation.deriving import (
    ACCELERATION,
    MUSCLES,
    OUTSIDE,
    POSITION,
    SPEED,
    TIME,
    channels_from,
    deriving_kernel,
)
from maegeri.simulation.endings import Outcome
from maegeri.simulation.grid import SAME_INSTANT, SAMPLE_INTERVAL
from maegeri.simulation.interpolating import Interpolator
from maegeri.simulation.movement import Movement
from maegeri.simulation.waveforms import Waveform
from maegeri.simulation.waveforms import sample as sample_waveform

# The first columns of the records. The coordinates follow, then their speeds, the rest, and the readings.
_TIME, _SOUND, _FALLEN, _FIRST_POSITION = range(4)
Columns = dict[str, Array]
"""By name, each of shape (rows,)."""


@dataclass(frozen=True)
class Subject:
    """What is to be recorded. The `results` are taken after the last pass."""

    movement: Movement
    results: Mapping[str, Scalar] = field(default_factory=dict)
    lane_parameters: Sequence[str] = ()


@dataclass(frozen=True)
class Recording:
    """`channels` are the columns of a motion file. They end where a movement diverged or fell."""

    channels: dict[str, Array]
    outcome: Outcome
    results: dict[str, float]


class MotionRecorder:
    """In float64. The subject is traced only if no recorder has been built for the same `description`."""

    def __init__(self, description: str, trace: Callable[[], Subject]) -> None:
        folder, subject = kernel_cache(), cache(trace)
        self._stepping = Kernel.remembered(folder, description, lambda: _stepping_kernel(subject()))
        self._deriving = Kernel.remembered(
            folder,
            f"channels of {description}",
            lambda: deriving_kernel(subject().movement, folder),
            always=self._stepping.is_costly,
        )

    @np.errstate(all="ignore")  # a movement can diverge in its very first row
    def __call__(
        self,
        waveform: Waveform,
        inputs: Array,
        parameters: Array | None = None,
        interval: float = SAMPLE_INTERVAL,
    ) -> Recording:
        """Simulates the waveform's table `inputs` (rows, inputs), with a row every `interval` seconds.

        `parameters` are the values of the subject's `lane_parameters`.
        """
        notes = self._stepping.notes
        finals, records = self._run(inputs, parameters, _row_times(notes["duration"], interval))
        outcome, last_pass = _ending(records[:, _SOUND], records[:, _FALLEN])
        times = _row_times(records[last_pass, _TIME], interval)
        given, recorded_readings = self._at_rows(records, times, last_pass)

        if parameters is not None:
            for name, value in zip(notes["lane_parameters"], parameters, strict=True):
                given[name] = np.broadcast_to(value, times.shape)
        readings = {}
        excitations = sample_waveform(waveform, inputs, times)
        for name, excitation in zip(notes["inputs"], excitations.T, strict=True):
            readings[f"{name}/excitation"] = excitation.copy()
        readings |= recorded_readings  # an excitation with feedback or noise is among those
        return Recording(
            channels=channels_from(self._deriving, given, readings),
            outcome=outcome,
            results=dict(zip(notes["results"], finals.tolist(), strict=True)),
        )

    def _at_rows(self, records: Array, times: Array, last_pass: int) -> tuple[Columns, Columns]:
        """The records (passes, columns) at these `times`: the motion with its forces, and the readings."""
        notes = self._stepping.notes
        between = Interpolator(records[:, _TIME], times, last_pass)
        first_speed = _FIRST_POSITION + notes["coordinates"]
        positions = records[:, _FIRST_POSITION:first_speed]
        speeds = records[:, first_speed : first_speed + notes["coordinates"]]

        motion = {TIME: times}
        for index, position in enumerate(between.cubic(positions, speeds).T):
            motion[f"{POSITION}/{index}"] = position
        columns = list(between.linear(records[:, first_speed:]))
        first_reading = len(notes["records"])
        motion |= zip(notes["records"], columns[:first_reading], strict=True)
        return motion, dict(zip(notes["readings"], columns[first_reading:], strict=True))

    def _run(self, inputs: Array, parameters: Array | None, rows: Array) -> tuple[Array, Array]:
        """The results, and the records (passes, columns) of the passes that rows at these times need."""
        kept = []
        for results, window in self._stepping.in_windows(inputs, parameters):
            needed = _needed_passes(window, rows)
            kept.append(window if len(needed) == len(window) else window[needed])
            finals = results
        return finals, kept[0] if len(kept) == 1 else np.concatenate(kept)


def _stepping_kernel(subject: Subject) -> Kernel:
    movement = subject.movement
    sample = movement.sample
    records: dict[str, Scalar] = {}
    for quantity, values in ((SPEED, sample.speeds), (ACCELERATION, sample.accelerations)):
        records |= {f"{quantity}/{index}": value for index, value in enumerate(values)}
    for source, by_body in ((OUTSIDE, sample.outside_forces()), (MUSCLES, sample.muscle_forces())):
        for body, force in by_body.items():
            records |= by_axis(f"{source}/{body}", force)
    readings = {name: sample.readings[name] for name in _recorded_readings(movement)}
    first_columns = [sample.time, movement.ending.sound, movement.ending.fallen, *sample.pose.q]
    return Kernel(
        movement.loop,
        list(subject.results.values()),
        [*first_columns, *records.values(), *readings.values()],
        input_shape=movement.input_shape,
        lane_parameters=subject.lane_parameters,
        notes={
            "duration": movement.scenario.duration,
            "coordinates": len(sample.pose.q),
            "inputs": list(movement.model.inputs),
            "lane_parameters": list(subject.lane_parameters),
            "records": list(records),
            "readings": list(readings),
            "results": list(subject.results),
        },
        cache_folder=kernel_cache(),
    )


def _recorded_readings(movement: Movement) -> list[str]:
    """Excitations that are just the waveform are left out: that gives them exactly, jumps included."""
    scenario = movement.scenario
    names = [name for name in movement.sample.readings if movement.channels[name].in_files]
    if scenario.has_feedback or scenario.disturbances.noise:
        return names
    excitations = {
        f"{name}/excitation" for name in movement.model.inputs.keys() - movement.model.controlled_inputs
    }
    return [name for name in names if name not in excitations]


def _needed_passes(window: Array, rows: Array) -> NDArray[np.intp]:
    """Those on either side of a row, of an ending, and of the window's own ends."""
    times = window[:, _TIME]
    first_row, last_row = np.searchsorted(rows, times[[0, -1]])
    before_rows = np.searchsorted(times, rows[first_row:last_row], side="right") - 1
    [before_endings] = np.nonzero((np.diff(window[:, _SOUND]) != 0) | (np.diff(window[:, _FALLEN]) != 0))
    landmarks = np.concatenate([[0, len(times) - 1], before_endings, before_endings + 1])
    needed = np.concatenate([before_rows, before_rows + 1, landmarks - 1, landmarks, landmarks + 1])
    return np.unique(needed.clip(0, len(times) - 1))


def _ending(sound: Array, fallen: Array) -> tuple[Outcome, int]:
    """From the flags of each pass: how the movement ended, and its last pass that counts."""
    sound_passes = max(1, int(np.logical_and.accumulate(sound > 0).sum()))
    if fallen[:sound_passes].any():
        return Outcome.FELL, int(fallen.argmax())
    return (Outcome.COMPLETED if sound.all() else Outcome.DIVERGED), sound_passes - 1


def _row_times(end: float, interval: float) -> Array:
    """Every multiple of `interval` before `end`, and `end`."""
    count = math.ceil((end - SAME_INSTANT) / interval)
    return np.round(np.append(np.arange(count) * interval, end), 12)
