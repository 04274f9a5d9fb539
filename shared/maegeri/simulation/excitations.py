"""Joins each kind of muscle to its excitation and its path."""

from collections.abc import Sequence

from maegeri.compiler.functions import clamp
from maegeri.compiler.loop import lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.loads import Loads
from maegeri.mechanics.paths import measure_path, path_speed
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.model.model import Model, Muscle
from maegeri.model.muscle import VirtualMuscle
from maegeri.simulation.disturbances import Noise
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers.hill import law_of, step_elastic, step_rigid
from maegeri.simulation.steppers.motor_unit import motor_units
from maegeri.simulation.steppers.virtual_muscle import MuscleReading, step_muscle
from maegeri.simulation.waveforms import Rows, Waveform

_Weighted = list[tuple[Rows, Array | float]]


class Excitations:
    """A waveform's channels, as each pass sees them, with any `feedback` and `noise` added."""

    def __init__(
        self, waveform: Waveform, grid: Grid, model: Model, feedback: Sequence[Scalar], noise: Noise | None
    ) -> None:
        self._ranges = list(model.control_ranges.values())
        self._feedback, self._noise = feedback, noise
        self._draws = [noise.draws(grid, channel) for channel in range(len(model.muscles))] if noise else []

        def weighted(rows: list[Rows], times: Array, share: Array | float = 1.0) -> _Weighted:
            return [(row, share * w) for row, w in zip(rows, waveform.weights(times, rows), strict=True)]

        behind, ahead = waveform.rows(grid.middle_behind), waveform.rows(grid.times + grid.half_ahead)
        self._ends = weighted(behind, grid.times - grid.behind), weighted(behind, grid.times)
        self._middle = weighted(behind, grid.middle_behind)
        self._around = weighted(behind, grid.times, grid.half_behind * grid.per_around)
        self._around += weighted(ahead, grid.times, grid.half_ahead * grid.per_around)

    def at_ends(self, channel: int) -> tuple[Scalar, Scalar]:
        """At the start and at the end of the step behind. They are one object if the waveform is level."""
        values = [lane_input(row, channel) for row, _ in self._middle]
        start, end = (sum(v * w for v, (_, w) in zip(values, parts, strict=True)) for parts in self._ends)
        first = self._whole(channel, start)
        return first, first if start is end else self._whole(channel, end)

    def behind(self, channel: int) -> Scalar:
        """In the middle of the step behind."""
        return self._whole(channel, sum(lane_input(row, channel) * weight for row, weight in self._middle))

    def around(self, channel: int) -> Scalar:
        """At the pass itself; on an edge, the mean of both sides."""
        return self._whole(channel, sum(lane_input(row, channel) * weight for row, weight in self._around))

    def _whole(self, channel: int, signal: Scalar) -> Scalar:
        if self._feedback:
            signal = clamp(signal + self._feedback[channel], *self._ranges[channel])
        if self._noise and channel < len(self._draws):
            signal = clamp(
                signal + (self._noise.base + self._noise.proportional * signal) * self._draws[channel],
                0.0,
                1.0,
            )
        return signal


class Muscles:
    """Steps muscles to `pose`, where the skeleton is predicted to have `speeds`."""

    def __init__(
        self, loop: StateLoop, grid: Grid, pose: Pose, start: Pose, speeds: Sequence[Scalar]
    ) -> None:
        self._loop, self._grid, self._pose, self._start, self._speeds = loop, grid, pose, start, speeds
        self.slopes: dict[str, Slopes] = {}

    def step(self, loads: Loads, muscle: Muscle, excitations: Excitations, channel: int) -> MuscleReading:
        """Takes the muscle through the step behind, and adds its pull to `loads`."""
        loop, grid = self._loop, self._grid
        length, slopes = measure_path(self._pose, muscle.path)
        damping: Scalar = 0.0
        if isinstance(muscle, VirtualMuscle):
            units = motor_units(muscle, self._pose.tree.model.fiber_types)
            start_length = measure_path(self._start, muscle.path)[0]
            reading = step_muscle(
                loop, grid, muscle, units, excitations.at_ends(channel), length, start_length
            )
        elif muscle.rigid_tendon:
            excitation = (excitations.around if muscle.instant_activation else excitations.behind)(channel)
            path = length, path_speed(self._pose, muscle.path, slopes, self._speeds)
            reading, damping = step_rigid(loop, grid, muscle, law_of(muscle), excitation, path)
        else:
            reading = step_elastic(loop, grid, muscle, law_of(muscle), excitations.behind(channel), length)
        loads.add(slopes, -reading.tendon_force, damping)
        self.slopes[muscle.name] = slopes
        return reading
