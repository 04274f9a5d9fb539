"""Runs one movement and keeps every channel, in the user's units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError
from maegeri.physics.dynamics import Dynamics
from maegeri.physics.grid import SAME_INSTANT, SAMPLE_INTERVAL, Grid
from maegeri.physics.movement import Movement, Outcome
from maegeri.physics.waveforms import sample

MAX_RECORDED_VALUES = 50_000_000


@dataclass(frozen=True)
class Recording:
    """`channels` are the columns of a motion file. Those of a diverged movement end where it did."""

    channels: dict[str, Array]
    outcome: Outcome
    results: list[float]


def check_recording_size(
    movement: Movement, interval: float = SAMPLE_INTERVAL, limit: int = MAX_RECORDED_VALUES
) -> None:
    model = movement.model
    channels = (
        1
        + 4 * len(model.coordinates)
        + 4 * len(model.muscles)
        + 3 * len(model.markers)
        + 3 * len(model.bodies)
    )
    if channels * max(movement.loop.steps, movement.grid.times[-1] / interval) > limit:
        raise InputError(
            f"Recording {channels} channels for this long would pass the limit of "
            f"{limit:,} values. Shorten the duration."
        )


@np.errstate(all="ignore")  # a movement can diverge in its very first row
def record(
    movement: Movement,
    inputs: Array,
    cache_folder: Path | None,
    results: Sequence[Scalar] = (),
    interval: float = SAMPLE_INTERVAL,
) -> Recording:
    """Simulates the waveform's table `inputs` (rows, muscles) in float64, with a row every `interval` s."""
    readings = {
        f"{name}/{key}": value
        for name, reading in movement.muscles.items()
        for key, value in vars(reading).items()
    }
    for j, coordinate in enumerate(movement.tree.free):
        readings[f"{coordinate.name}/moment"] = movement.muscle_moments[j]
        readings[f"{coordinate.name}/stop_moment"] = movement.stop_moments[j]
    traced = [movement.sound, *movement.q, *movement.speeds, *movement.accelerations, *readings.values()]
    kernel = Kernel(
        movement.loop, results, traced, input_shape=movement.input_shape, cache_folder=cache_folder
    )
    finals, records = kernel(inputs[None])
    size = len(movement.q)
    [sound], positions, speeds, accelerations, read = np.split(
        records[:, :, 0].T, [1, 1 + size, 1 + 2 * size, 1 + 3 * size]
    )

    sound_passes = max(1, int(np.logical_and.accumulate(sound > 0).sum()))
    times = _sample_times(movement.grid.times[sound_passes - 1], interval)
    between = _Interpolator(movement.grid, times, sound_passes)
    q = [between.cubic(position, speed) for position, speed in zip(positions, speeds, strict=True)]
    w, a = ([between.linear(rate) for rate in rates] for rates in (speeds, accelerations))
    recorded = dict(zip(readings, map(between.linear, read), strict=True))
    channels = _channels(movement, times, q, w, a, sample(movement.waveform, inputs, times), recorded)
    return Recording(
        channels={name: np.full(len(times), values, dtype=float) for name, values in channels.items()},
        outcome=Outcome.COMPLETED if sound.all() else Outcome.DIVERGED,
        results=finals[:, 0].tolist(),
    )


def _channels(
    movement: Movement,
    times: Array,
    q: list[Array],
    w: list[Array],
    a: list[Array],
    excitations: Array,
    recorded: dict[str, Array],
) -> dict[str, Scalar]:
    """A motion file's columns in their order. Whatever follows from the skeleton's state is computed here."""
    tree, names = movement.tree, movement.model.coordinate_names
    channels: dict[str, Scalar] = {"time": times}
    channels |= {name: tree.coordinates[name].value(q) / tree.si_factors[name] for name in names}
    channels |= {f"{name}/speed": tree.coordinates[name].rate(q, w) / tree.si_factors[name] for name in names}
    for (name, reading), excitation in zip(movement.muscles.items(), excitations.T, strict=True):
        channels[f"{name}/excitation"] = excitation
        channels |= {f"{name}/{key}": recorded[f"{name}/{key}"] for key in vars(reading)}
    for name, position in tree.marker_positions(q).items():
        channels |= {f"marker/{name}/{axis}": value for axis, value in vars(position).items()}
    channels |= recorded  # adds the moments
    for name, force in Dynamics(tree, q).joint_forces(w, a).items():
        channels |= {f"joint/{name}/force/{axis}": value for axis, value in vars(force).items()}
    return channels


def _sample_times(end: float, interval: float) -> Array:
    """Every multiple of `interval` before `end`, and `end`."""
    count = math.ceil((end - SAME_INSTANT) / interval)
    return np.round(np.append(np.arange(count) * interval, end), 12)


class _Interpolator:
    """From values at a grid's first `passes` to values at `times`."""

    def __init__(self, grid: Grid, times: Array, passes: int) -> None:
        self._before, self._fraction = grid.locate(times)
        self._after = np.minimum(self._before + 1, passes - 1)
        self._step = grid.ahead[self._before]

    def linear(self, values: Array) -> Array:
        start, end = values.take(self._before), values.take(self._after)
        return np.asarray(start + self._fraction * (end - start))

    def cubic(self, values: Array, rates: Array) -> Array:
        """Hermite's cubic, which also matches the `rates` at both ends of a step."""
        x, rise = self._fraction, values.take(self._after) - values.take(self._before)
        start, end = (self._step * rates.take(side) - rise for side in (self._before, self._after))
        return np.asarray(self.linear(values) + x * (1 - x) * ((1 - x) * start - x * end))
