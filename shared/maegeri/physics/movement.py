"""A whole simulation, traced: excitations drive the muscles and the muscles drive the skeleton."""

from enum import StrEnum
from typing import cast

from maegeri.compiler.functions import absolute, maximum, where
from maegeri.compiler.loop import Loop, lane_input, parameter
from maegeri.compiler.trace import Scalar
from maegeri.model.model import Accuracy, Model
from maegeri.physics.accuracy import longest_step
from maegeri.physics.grid import Grid
from maegeri.physics.kinematics import Tree
from maegeri.physics.motor_unit import motor_units
from maegeri.physics.muscle import MuscleReading, check_proportions, step_muscle
from maegeri.physics.skeleton import Skeleton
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
    """

    def __init__(
        self, model: Model, initial: dict[str, float], waveform: Waveform, duration: float, accuracy: Accuracy
    ) -> None:
        self.model, self.waveform = model, waveform
        self.tree = tree = Tree(model)
        pose, default_pose = tree.pose(initial), tree.pose({})
        for muscle in model.muscles:
            check_proportions(muscle, cast(float, tree.path(muscle.path, default_pose)[0]))
        self.grid = grid = Grid(duration, waveform.edges, longest_step(tree, pose, accuracy))
        self.loop = Loop(len(grid.times))
        self.input_shape = waveform.row_count, len(model.muscles)

        skeleton = Skeleton(self.loop, grid, tree, pose)
        self.q = skeleton.q
        self.muscles: dict[str, MuscleReading] = {}
        moments: list[Scalar] = [0.0] * len(pose)
        for muscle, excitation in zip(model.muscles, self._excitations(), strict=True):
            length, slopes = tree.path(muscle.path, self.q)
            units, start_length = motor_units(muscle, model.fiber_types), tree.path(muscle.path, pose)[0]
            reading = step_muscle(self.loop, grid, muscle, units, excitation, length, start_length)
            self.muscles[muscle.name] = reading
            for index, slope in slopes.items():
                moments[index] = moments[index] - slope * reading.tendon_force
        self.speeds = skeleton.step(moments)
        self.sound = self._soundness()

    def coordinate(self, name: str) -> Scalar:
        """A coordinate in the user's units: degrees or metres."""
        return self.tree.coordinates[name].value(self.q) / self.tree.si_factors[name]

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
