"""Runs one movement and keeps every channel, in the user's units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.trace import Array, Scalar
from maegeri.errors import InputError
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.simulation.grid import SAME_INSTANT, SAMPLE_INTERVAL, locate
from maegeri.simulation.movement import Movement, Outcome
from maegeri.simulation.steppers.virtual_muscle import MuscleReading
from maegeri.simulation.waveforms import Waveform, sample

MAX_RECORDED_VALUES = 50_000_000


@dataclass(frozen=True)
class Recording:
    """`channels` are the columns of a motion file. They end where a movement diverged or fell."""

    channels: dict[str, Array]
    outcome: Outcome
    results: dict[str, float]


def check_recording_size(
    movement: Movement, interval: float = SAMPLE_INTERVAL, limit: int = MAX_RECORDED_VALUES
) -> None:
    model = movement.model
    channels = (
        1
        + 4 * len(model.coordinates)
        + 4 * len(model.inputs)
        + 3 * len(model.contacts)
        + 3 * len(model.markers)
        + 3 * len(model.bodies)
    )
    if channels * max(movement.loop.steps, movement.grid.times[-1] / interval) > limit:
        raise InputError(
            f"Recording {channels} channels for this long would pass the limit of "
            f"{limit:,} values. Shorten the duration."
        )


def recorder(
    movement: Movement, cache_folder: Path | None, results: Mapping[str, Scalar] | None = None
) -> Kernel:
    """The kernel for `record`, in float64."""
    readings = {
        f"{name}/{key}": value
        for name, reading in movement.muscles.items()
        for key, value in vars(reading).items()
    }
    for j, coordinate in enumerate(movement.tree.free):
        readings[f"{coordinate.name}/moment"] = movement.muscle_moments[j]
        readings[f"{coordinate.name}/stop_moment"] = movement.stop_moments[j]
    for name, force in movement.contacts.items():
        readings |= _by_axis(f"contact/{name}/force", force)
    for name, force in movement.pushes.items():
        readings |= _by_axis(f"push/{name}/force", force)
    if movement.has_own_excitations:
        readings |= {f"{name}/excitation": movement.excitation(name) for name in movement.model.inputs}
    if movement.model.contacts:
        readings |= _by_axis("com", movement.body.centre)
    skeleton = [
        movement.grid.times,
        movement.sound,
        movement.fallen,
        *movement.q,
        *movement.speeds,
        *movement.accelerations,
    ]
    return Kernel(
        movement.loop,
        list((results or {}).values()),
        [*skeleton, *readings.values()],
        input_shape=movement.input_shape,
        notes={"readings": list(readings), "results": list(results or {})},
        cache_folder=cache_folder,
    )


@np.errstate(all="ignore")  # a movement can diverge in its very first row
def record(
    kernel: Kernel, tree: Tree, waveform: Waveform, inputs: Array, interval: float = SAMPLE_INTERVAL
) -> Recording:
    """Simulates the waveform's table `inputs` (rows, inputs), with a row every `interval` seconds."""
    finals, records = kernel(inputs[None])
    size = len(tree.free)
    [passes, sound, fallen], positions, speeds, accelerations, read = np.split(
        records[:, :, 0].T, [3, 3 + size, 3 + 2 * size, 3 + 3 * size]
    )

    sound_passes = max(1, int(np.logical_and.accumulate(sound > 0).sum()))
    outcome = Outcome.COMPLETED if sound.all() else Outcome.DIVERGED
    if fallen[:sound_passes].any():
        sound_passes, outcome = int(fallen.argmax()) + 1, Outcome.FELL
    times = _sample_times(passes[sound_passes - 1], interval)
    between = _Interpolator(passes, times, sound_passes)
    q = [between.cubic(position, speed) for position, speed in zip(positions, speeds, strict=True)]
    w, a = ([between.linear(rate) for rate in rates] for rates in (speeds, accelerations))
    recorded = dict(zip(kernel.notes["readings"], map(between.linear, read), strict=True))
    channels = _channels(tree, times, q, w, a, sample(waveform, inputs, times), recorded)
    return Recording(
        channels={name: np.full(len(times), values, dtype=float) for name, values in channels.items()},
        outcome=outcome,
        results=dict(zip(kernel.notes["results"], finals[:, 0].tolist(), strict=True)),
    )


def _channels(
    tree: Tree,
    times: Array,
    q: list[Array],
    w: list[Array],
    a: list[Array],
    excitations: Array,
    recorded: dict[str, Array],
) -> dict[str, Scalar]:
    """A motion file's columns in their order. Whatever follows from the skeleton's state is computed here."""
    names, keys = tree.model.coordinate_names, [field.name for field in fields(MuscleReading)]
    channels: dict[str, Scalar] = {"time": times}
    channels |= {name: tree.coordinates[name].value(q) / tree.si_factors[name] for name in names}
    channels |= {f"{name}/speed": tree.coordinates[name].rate(q, w) / tree.si_factors[name] for name in names}
    for name, excitation in zip(tree.model.inputs, excitations.T, strict=True):
        channels[f"{name}/excitation"] = excitation
        channels |= {column: recorded[column] for key in keys if (column := f"{name}/{key}") in recorded}
    for name, position in Pose(tree, q).markers().items():
        channels |= _by_axis(f"marker/{name}", position)
    channels |= recorded  # adds the moments and the contacts
    pressing = [
        (c, Vector(*(recorded[f"contact/{c.name}/force/{axis}"] for axis in "xyz")))
        for c in tree.model.contacts
    ]
    outside = [pair for c, force in pressing for pair in ((c.body, force), (c.against.body, force * -1.0))]
    pushed = [body.name for body in tree.model.bodies if f"push/{body.name}/force/x" in recorded]
    outside += [(name, Vector(*(recorded[f"push/{name}/force/{axis}"] for axis in "xyz"))) for name in pushed]
    for name, force in Dynamics(Pose(tree, q)).joint_forces(w, a, outside).items():
        channels |= _by_axis(f"joint/{name}/force", force)
    return channels


def _by_axis(name: str, vector: Vector) -> dict[str, Scalar]:
    return {f"{name}/{axis}": value for axis, value in zip("xyz", vector, strict=True)}


def _sample_times(end: float, interval: float) -> Array:
    """Every multiple of `interval` before `end`, and `end`."""
    count = math.ceil((end - SAME_INSTANT) / interval)
    return np.round(np.append(np.arange(count) * interval, end), 12)


class _Interpolator:
    """From values at the first `count` of the `passes` to values at `times`."""

    def __init__(self, passes: Array, times: Array, count: int) -> None:
        self._before, self._fraction = locate(passes, times)
        self._after = np.minimum(self._before + 1, count - 1)
        self._step = np.diff(passes)[self._before]

    def linear(self, values: Array) -> Array:
        start, end = values.take(self._before), values.take(self._after)
        return np.asarray(start + self._fraction * (end - start))

    def cubic(self, values: Array, rates: Array) -> Array:
        """Hermite's cubic, which also matches the `rates` at both ends of a step."""
        x, rise = self._fraction, values.take(self._after) - values.take(self._before)
        start, end = (self._step * rates.take(side) - rise for side in (self._before, self._after))
        return np.asarray(self.linear(values) + x * (1 - x) * ((1 - x) * start - x * end))
