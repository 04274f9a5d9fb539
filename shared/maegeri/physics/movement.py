"""A whole simulation, traced: excitations drive the muscles and the muscles drive the skeleton."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import cast

import numpy as np

from maegeri.compiler.differentiate import derivative
from maegeri.compiler.functions import absolute, maximum, where
from maegeri.compiler.loop import lane_input, parameter
from maegeri.compiler.trace import Scalar
from maegeri.model.model import Accuracy, Model
from maegeri.physics.accuracy import longest_step
from maegeri.physics.grid import Grid
from maegeri.physics.kinematics import Tree
from maegeri.physics.motor_unit import motor_units
from maegeri.physics.muscle import MuscleReading, check_proportions, step_muscle
from maegeri.physics.skeleton import Skeleton
from maegeri.physics.state import StateLoop
from maegeri.physics.vectors import Placement, Vector
from maegeri.physics.waveforms import Waveform

# A step in which a coordinate moves further (radians or metres) no longer follows the equations.
_LONGEST_MOVE = 0.5


class Outcome(StrEnum):
    """How a simulation ended."""

    COMPLETED = "completed"
    DIVERGED = "diverged"


class Movement:
    """The traced values of one pass of a simulation's loop, in SI units.

    Each lane's input is the waveform's table of (rows, muscles). Objective terms and recorders
    build on these values, and what none of them uses is never computed.

    It starts at rest with the `initial` coordinates, or else from a `saved` copy of another
    movement's `state`. There is a pass at each of the `instants`.
    """

    def __init__(
        self,
        model: Model,
        initial: dict[str, float],
        waveform: Waveform,
        duration: float,
        accuracy: Accuracy,
        instants: Sequence[float] = (),
        saved: Mapping[str, float] | None = None,
    ) -> None:
        self.model, self.waveform, self.accuracy = model, waveform, accuracy
        self.tree = tree = Tree(model)
        for muscle in model.muscles:
            check_proportions(muscle, cast(float, tree.path(muscle.path, tree.pose({}))[0]))
        pose = tree.pose(dict(saved or initial))
        edges = np.concatenate([waveform.edges, instants])
        self.grid = Grid(duration, edges, longest_step(tree, pose, accuracy))
        self.loop = StateLoop(len(self.grid.times), saved)
        self.input_shape = waveform.row_count, len(model.muscles)

        self.start_pose = [parameter(value) for value in pose]
        start_speeds = [
            self.loop.start_of(f"{c.name}/speed", 0.0) * tree.si_factors[c.name] for c in tree.free
        ]
        skeleton = Skeleton(self.loop, self.grid, tree, self.start_pose, start_speeds)
        self.q = skeleton.q
        self.muscles: dict[str, MuscleReading] = {}
        self.muscle_moments: list[Scalar] = [0.0] * len(pose)
        self._path_slopes: dict[str, dict[int, Scalar]] = {}
        self._step_muscles()
        self.speeds, self.accelerations, self.stop_moments = skeleton.step(self.muscle_moments)
        self.sound = self._soundness()
        self.state = self.loop.latest(
            {c.name: self.coordinate(c.name) for c in tree.free}
            | {f"{c.name}/speed": self.speed(c.name) for c in tree.free}
        )

    def coordinate(self, name: str) -> Scalar:
        """A coordinate in the user's units: degrees or metres."""
        return self.tree.coordinates[name].value(self.q) / self.tree.si_factors[name]

    def speed(self, name: str) -> Scalar:
        """The same per second."""
        return self.tree.coordinates[name].rate(self.q, self.speeds) / self.tree.si_factors[name]

    def position(self, body: str, location: Sequence[Scalar]) -> Vector:
        """A point of a body, in the ground's frame."""
        return self._placements[body].locate(Vector(*location))

    def velocity(self, body: str, location: Sequence[Scalar], direction: Vector) -> Scalar:
        """How fast that point moves along the unit vector `direction`."""

        def a_moment_later(time: Scalar) -> Scalar:
            q = [value + time * speed for value, speed in zip(self.q, self.speeds, strict=True)]
            return self.tree.body_placements(q)[body].locate(Vector(*location)).dot(direction)

        return derivative(a_moment_later)(0.0)

    def muscle_power(self, name: str) -> Scalar:
        """Watts that a muscle and its tendon give to the skeleton."""
        lengthening: Scalar = sum(slope * self.speeds[j] for j, slope in self._path_slopes[name].items())
        return -self.muscles[name].tendon_force * lengthening

    @cached_property
    def _placements(self) -> dict[str, Placement]:
        return self.tree.body_placements(self.q)

    def _step_muscles(self) -> None:
        for muscle, excitation in zip(self.model.muscles, self._excitations(), strict=True):
            length, slopes = self.tree.path(muscle.path, self.q)
            start_length = self.tree.path(muscle.path, self.start_pose)[0]
            units = motor_units(muscle, self.model.fiber_types)
            reading = step_muscle(self.loop, self.grid, muscle, units, excitation, length, start_length)
            self.muscles[muscle.name], self._path_slopes[muscle.name] = reading, slopes
            for index, slope in slopes.items():
                self.muscle_moments[index] = self.muscle_moments[index] - slope * reading.tendon_force

    def _excitations(self) -> list[tuple[Scalar, Scalar]]:
        """Each muscle's excitation at the start and at the end of the step behind."""
        rows = self.waveform.rows(self.grid.middle_behind)
        at_ends = [
            self.waveform.weights(t, rows) for t in (self.grid.times - self.grid.behind, self.grid.times)
        ]
        excitations: list[tuple[Scalar, Scalar]] = []
        for channel in range(len(self.model.muscles)):
            values = [lane_input(row, channel) for row in rows]
            start, end = (sum(v * w for v, w in zip(values, weights, strict=True)) for weights in at_ends)
            excitations.append((start, end))
        return excitations

    def _soundness(self) -> Scalar:
        """1 while the lane has not diverged, and 0 from then on.

        A NaN or an infinity in a muscle reaches its force and then the speeds, where it stays.
        """
        fastest = self.loop.carry(0.0)
        so_far: Scalar = fastest
        for speed in self.speeds:
            so_far = maximum(so_far, absolute(speed))
        self.loop.update(fastest, so_far)
        everything: Scalar = sum(map(absolute, self.speeds))
        finite = where(everything < float("inf"), 1.0, 0.0)
        return where(so_far < parameter(_LONGEST_MOVE / self.grid.ahead.max()), finite, 0.0)
