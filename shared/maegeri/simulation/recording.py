"""Runs one movement and keeps the channels of a motion file.

The kernel records the skeleton's motion and the readings at each pass. Those are interpolated to the file's
rows, and only then are the channels read, so that markers, for one, fit the coordinates of their row exactly.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.force import by_axis
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.simulation.channels import channel_table
from maegeri.simulation.endings import Outcome
from maegeri.simulation.grid import SAME_INSTANT, SAMPLE_INTERVAL, locate
from maegeri.simulation.movement import Movement
from maegeri.simulation.sample import Sample
from maegeri.simulation.scenario import Scenario
from maegeri.simulation.waveforms import sample as sample_waveform


@dataclass(frozen=True)
class Recording:
    """`channels` are the columns of a motion file. They end where a movement diverged or fell."""

    channels: dict[str, Array]
    outcome: Outcome
    results: dict[str, float]


def recorder(
    movement: Movement,
    cache_folder: Path | None,
    results: Mapping[str, Scalar] | None = None,
    lane_parameters: Sequence[str] = (),
) -> Kernel:
    """The kernel for `record`, in float64. Its `results` are taken after the last pass."""
    results = results or {}
    sample = movement.sample
    readings = {name: sample.readings[name] for name in _recorded_readings(movement)}
    forces = {"outside": sample.outside_forces(), "muscles": sample.muscle_forces()}

    # No channel's name has a colon at its start.
    records = {":time": sample.time, ":sound": movement.ending.sound, ":fallen": movement.ending.fallen}
    for index, position in enumerate(sample.pose.q):
        records[f":q/{index}"] = position
        records[f":speed/{index}"] = sample.speeds[index]
        records[f":acceleration/{index}"] = sample.accelerations[index]
    for source, by_body in forces.items():
        for body, force in by_body.items():
            records |= by_axis(f":{source}/{body}", force)
    records |= readings
    loaded = {source: list(by_body) for source, by_body in forces.items()}
    notes = {"records": list(records), "readings": list(readings), "loaded": loaded}
    return Kernel(
        movement.loop,
        list(results.values()),
        list(records.values()),
        input_shape=movement.input_shape,
        lane_parameters=lane_parameters,
        notes=notes | {"results": list(results)},
        cache_folder=cache_folder,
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


@np.errstate(all="ignore")  # a movement can diverge in its very first row
def record(
    kernel: Kernel,
    scenario: Scenario,
    inputs: Array,
    parameters: Array | None = None,
    interval: float = SAMPLE_INTERVAL,
) -> Recording:
    """Simulates the waveform's table `inputs` (rows, inputs), with a row every `interval` seconds.

    `parameters` are the values of the kernel's `lane_parameters`, and the scenario has them in place.
    """
    finals, records = _run(kernel, inputs, parameters, _row_times(scenario.duration, interval))
    outcome, last_pass = _ending(records[":sound"], records[":fallen"])
    times = _row_times(records[":time"][last_pass], interval)
    between = _Interpolator(records[":time"], times, last_pass)

    excitations = sample_waveform(scenario.waveform, inputs, times)
    readings = {f"{name}/excitation": u for name, u in zip(scenario.model.inputs, excitations.T, strict=True)}
    readings |= {name: between.linear(records[name]) for name in kernel.notes["readings"]}

    def forces_of(source: str) -> dict[str, Vector]:
        return {
            body: Vector(*(between.linear(records[f":{source}/{body}/{axis}"]) for axis in "xyz"))
            for body in kernel.notes["loaded"][source]
        }

    tree = scenario.mechanics.tree
    free = range(len(tree.free))
    sample = Sample(
        time=times,
        pose=Pose(tree, [between.cubic(records[f":q/{j}"], records[f":speed/{j}"]) for j in free]),
        speeds=[between.linear(records[f":speed/{j}"]) for j in free],
        accelerations=[between.linear(records[f":acceleration/{j}"]) for j in free],
        readings=readings,
        outside_forces=lambda: forces_of("outside"),
        muscle_forces=lambda: forces_of("muscles"),
        floor_tilt=scenario.disturbances.floor_tilt,
    )
    table = channel_table(scenario.mechanics, scenario.disturbances.pushed_bodies)
    return Recording(
        channels={c.name: np.full(len(times), c.read(sample), float) for c in table.values() if c.in_files},
        outcome=outcome,
        results=dict(zip(kernel.notes["results"], finals.tolist(), strict=True)),
    )


def _run(
    kernel: Kernel, inputs: Array, parameters: Array | None, rows: Array
) -> tuple[Array, dict[str, Array]]:
    """The results, and the records of those passes that rows at these times can need."""
    names = kernel.notes["records"]
    kept = []
    for results, window in kernel.in_windows(inputs, parameters):
        kept.append(window[_needed_passes(dict(zip(names, window.T, strict=True)), rows)])
        finals = results
    return finals, dict(zip(names, np.concatenate(kept).T, strict=True))


def _needed_passes(records: Mapping[str, Array], rows: Array) -> NDArray[np.intp]:
    """Of one window: those on either side of a row, of an ending, and of the window's own ends."""
    times = records[":time"]
    first_row, last_row = np.searchsorted(rows, times[[0, -1]])
    before_rows = np.searchsorted(times, rows[first_row:last_row], side="right") - 1
    [before_endings] = np.nonzero((np.diff(records[":sound"]) != 0) | (np.diff(records[":fallen"]) != 0))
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


class _Interpolator:
    """From values at the `passes`, up to the one numbered `last`, to values at `times`."""

    def __init__(self, passes: Array, times: Array, last: int) -> None:
        self._before, self._fraction = locate(passes, times)
        self._after = np.minimum(self._before + 1, last)
        self._step = np.diff(passes)[self._before]

    def linear(self, values: Array) -> Array:
        start = values.take(self._before)
        end = values.take(self._after)
        return np.asarray(start + self._fraction * (end - start))

    def cubic(self, values: Array, rates: Array) -> Array:
        """Hermite's cubic, which also matches the `rates` at both ends of a step."""
        x = self._fraction
        rise = values.take(self._after) - values.take(self._before)
        start_excess = self._step * rates.take(self._before) - rise
        end_excess = self._step * rates.take(self._after) - rise
        return np.asarray(self.linear(values) + x * (1 - x) * ((1 - x) * start_excess - x * end_excess))
