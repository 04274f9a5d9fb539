"""A whole simulation, traced: excitations drive the muscles and the muscles drive the skeleton."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import cast

import numpy as np

from maegeri.compiler.functions import absolute, maximum, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.model.model import Accuracy, Model
from maegeri.model.muscle import VirtualMuscle
from maegeri.physics.accuracy import longest_step
from maegeri.physics.contact import add_contact
from maegeri.physics.grid import Grid
from maegeri.physics.kinematics import Tree
from maegeri.physics.limits import add_limit
from maegeri.physics.loads import Loads
from maegeri.physics.muscles import Excitations, Muscles
from maegeri.physics.paths import measure_path
from maegeri.physics.pose import Pose, rate_of
from maegeri.physics.skeleton import Skeleton
from maegeri.physics.state import StateLoop
from maegeri.physics.vectors import Vector
from maegeri.physics.virtual_muscle import check_proportions
from maegeri.physics.waveforms import Waveform

# A step in which a coordinate moves further (radians or metres) no longer follows the equations.
_LONGEST_MOVE = 0.5


class Outcome(StrEnum):
    """How a simulation ended."""

    COMPLETED = "completed"
    DIVERGED = "diverged"


class Movement:
    """The traced values of one pass of a simulation's loop, in SI units.

    Each lane's input is the waveform's table of (rows, inputs). Objective terms and recorders
    build on these values, and what none of them uses is never computed.

    It starts with the `initial` coordinates at rest and the others at their defaults,
    or else from a `saved` copy of another movement's `state`. There is a pass at each of the `instants`.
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
        at_rest = Pose(tree, tree.pose({}))
        for muscle in model.muscles:
            if isinstance(muscle, VirtualMuscle):
                check_proportions(muscle, cast(float, measure_path(at_rest, muscle.path)[0]))
        pose = tree.pose(dict(saved or initial))
        edges = np.concatenate([waveform.edges, instants])
        self.grid = Grid(duration, edges, longest_step(tree, pose, accuracy))
        self.loop = StateLoop(len(self.grid.times), saved)
        self.input_shape = waveform.row_count, len(model.inputs)

        self.start_pose = [parameter(value) for value in pose]
        start_speeds = [
            self.loop.start_of(f"{c.name}/speed", 0.0 if c.name in initial else c.default_speed)
            * tree.si_factors[c.name]
            for c in tree.free
        ]
        skeleton = Skeleton(self.loop, self.grid, tree, self.start_pose, start_speeds)
        self.q, self._pose, predicted = skeleton.q, skeleton.pose, skeleton.predicted_speeds
        excitations, loads = Excitations(waveform, self.grid), Loads()
        self._muscles = Muscles(self.loop, self.grid, self._pose, Pose(tree, self.start_pose), predicted)
        self.muscles = {
            muscle.name: self._muscles.step(loads, muscle, excitations, channel)
            for channel, muscle in enumerate(model.muscles)
        }
        self.actuators: dict[str, Scalar] = {}
        for channel, actuator in enumerate(model.actuators, start=len(model.muscles)):
            self.actuators[actuator.name] = actuator.gain * excitations.around(channel)
            loads.add(tree.coordinates[actuator.coordinate].slopes(self.q), self.actuators[actuator.name])
        self.muscle_moments = [loads.moments.get(j, 0.0) for j in range(len(pose))]
        limited = [add_limit(loads, self.grid, self._pose, predicted, limit) for limit in model.limits]
        self.contacts = {c.name: add_contact(loads, self._pose, predicted, c) for c in model.contacts}
        self.speeds, self.accelerations, stopped = skeleton.step(loads)
        self.stop_moments = [
            sum((part.get(j, 0.0) for part in limited), stop) for j, stop in enumerate(stopped)
        ]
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
        return self._pose.placement(-1, self.tree.link_of_body[body]).locate(Vector(*location))

    def velocity(self, body: str, location: Sequence[Scalar], direction: Vector) -> Scalar:
        """How fast that point moves along the unit vector `direction`."""
        point, twists = self.position(body, location), self._pose.twists(-1, self.tree.link_of_body[body])
        return rate_of({j: twist.at(point).dot(direction) for j, twist in twists.items()}, self.speeds)

    def muscle_power(self, name: str) -> Scalar:
        """Watts that a muscle and its tendon give to the skeleton."""
        return -self.muscles[name].tendon_force * rate_of(self._muscles.slopes[name], self.speeds)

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
