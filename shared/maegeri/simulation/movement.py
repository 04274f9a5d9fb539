"""A whole simulation, traced: excitations drive the muscles and the muscles drive the skeleton."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from maegeri.compiler.functions import absolute, flag, maximum, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Array, Expr, Scalar
from maegeri.mechanics.forces.contact import add_contact
from maegeri.mechanics.forces.limit import add_limit
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.loads import Loads
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.vectors import ZERO, Vector
from maegeri.mechanics.whole_body import WholeBody
from maegeri.model.model import Accuracy, Model
from maegeri.model.muscle import VirtualMuscle
from maegeri.simulation.accuracy import longest_step
from maegeri.simulation.disturbances import Disturbances, Push
from maegeri.simulation.excitations import Excitations, Muscles
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers.leapfrog import Skeleton
from maegeri.simulation.steppers.virtual_muscle import check_proportions
from maegeri.simulation.waveforms import Waveform

# A step in which a coordinate moves further (radians or metres) no longer follows the equations.
_LONGEST_MOVE = 0.5


class Outcome(StrEnum):
    """How a simulation ended."""

    COMPLETED = "completed"
    DIVERGED = "diverged"
    FELL = "fell"


class Circumstances(NamedTuple):
    """What only some movements have."""

    disturbances: Disturbances | None = None
    controlled: bool = False  # a controller will update `Movement.feedback`
    fall: float = 0  # the share of its first height below which the centre of mass has fallen
    # The model and initial values with traced numbers in them. The plain ones then only choose the step.
    varied: tuple[Model, dict[str, float]] | None = None
    parameters: int = 0  # values that follow the waveform's table in a lane's input


class Movement:
    """The traced values of one pass of a simulation's loop, in SI units.

    Each lane's input is the waveform's table of (rows, inputs). Objective terms and recorders
    build on these values, and what none of them uses is never computed.

    It starts with the `initial` coordinates, at rest unless that has their speeds, and the others as default,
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
        circumstances: Circumstances = Circumstances(),  # noqa: B008
    ) -> None:
        disturbances = circumstances.disturbances or Disturbances()
        tree = Tree(disturbances.with_floor(model))
        _check_muscles(tree)
        edges = np.concatenate([waveform.edges, instants, *disturbances.edges(duration)])
        self.grid = Grid(duration, edges, longest_step(tree, tree.pose(dict(saved or initial)), accuracy))
        if circumstances.varied:
            model, initial = circumstances.varied
            tree = Tree(disturbances.with_floor(model))
        self.model, self.tree, self.waveform, self.accuracy = tree.model, tree, waveform, accuracy
        self.loop, model, channels = StateLoop(len(self.grid.times), saved), tree.model, len(model.inputs)
        self.input_shape = (
            waveform.row_count + math.ceil(circumstances.parameters / max(channels, 1)),
            channels,
        )

        pose: Sequence[Scalar] = tree.pose(dict(saved or initial))
        self.nudges = [parameter(0.0 if isinstance(value, Expr) else float(value)) for value in pose]
        start_pose = [n + v if isinstance(v, Expr) else n for n, v in zip(self.nudges, pose, strict=True)]
        start_speeds = [
            self.loop.start_of(
                key := f"{c.name}/speed", initial.get(key, 0.0 if c.name in initial else c.default_speed)
            )
            * tree.si_factors[c.name]
            for c in tree.free
        ]
        skeleton = Skeleton(self.loop, self.grid, tree, start_pose, start_speeds)
        self.q, self._pose, predicted = skeleton.q, skeleton.pose, skeleton.predicted_speeds
        self.feedback = {name: self.loop.carry(0.0) for name in model.inputs if circumstances.controlled}
        self._excitations = excitations = Excitations(
            waveform, self.grid, model, list(self.feedback.values()), disturbances.noise
        )
        self.has_own_excitations, loads = bool(self.feedback or disturbances.noise), Loads()
        self._muscles = Muscles(self.loop, self.grid, self._pose, Pose(tree, start_pose), predicted)
        self.muscles = {
            muscle.name: self._muscles.step(loads, muscle, excitations, channel)
            for channel, muscle in enumerate(model.muscles)
        }
        self.actuators: dict[str, Scalar] = {}
        for channel, actuator in enumerate(model.actuators, start=len(model.muscles)):
            self.actuators[actuator.name] = actuator.gain * excitations.around(channel)
            loads.add(tree.force_slopes(actuator.coordinate, self.q), self.actuators[actuator.name])
        self.muscle_moments = [loads.moments.get(j, 0.0) for j in range(len(pose))]
        limited = [add_limit(loads, self.grid, self._pose, predicted, limit) for limit in model.limits]
        self.contacts = {c.name: add_contact(loads, self._pose, predicted, c) for c in model.contacts}
        self.pushes: dict[str, Vector] = {}
        for push in disturbances.pushes:
            self.pushes[push.body] = self.pushes.get(push.body, ZERO) + self._push(loads, push)
        self.body = WholeBody(self._pose, self.contacts, disturbances)
        self.speeds, self.accelerations, stopped = skeleton.step(loads)
        self.stop_moments = [
            sum((part.get(j, 0.0) for part in limited), stop) for j, stop in enumerate(stopped)
        ]
        self.sound = self._soundness()
        self.fallen, self._ended_before, self.ended = self._watch_for_a_fall(circumstances.fall)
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

    def excitation(self, name: str) -> Scalar:
        """Over the step behind."""
        return self._excitations.behind(list(self.model.inputs).index(name))

    def rate(self, value: Scalar) -> Scalar:
        """Its change per second over the step behind; zero at the first pass."""
        return (value - self.loop.previous(value)) * self._per_step

    def at_start(self, value: Scalar) -> Scalar:
        kept = self.loop.carry(0.0)
        return self.loop.update(kept, where(self.grid.first, value, kept))

    def at_end(self, value: Scalar) -> Scalar:
        """What it was when the lane `ended`, if it has."""
        if not isinstance(self._ended_before, Expr):
            return value
        kept = self.loop.carry(0.0)
        return self.loop.update(kept, where(self._ended_before > 0.0, kept, value))

    @cached_property
    def _per_step(self) -> Array:
        return np.asarray((1 - self.grid.first) / self.grid.behind)

    def _push(self, loads: Loads, push: Push) -> Vector:
        [body] = [body for body in self.model.bodies if body.name == push.body]
        point, share = self.position(push.body, push.point or body.center_of_mass), push.share(self.grid)
        force = Vector(*(share * parameter(part) for part in push.force))
        twists = self._pose.twists(-1, self.tree.link_of_body[push.body])
        loads.add({j: twist.at(point).dot(force) for j, twist in twists.items()}, 1.0)
        return force

    def _watch_for_a_fall(self, share: float) -> tuple[Scalar, Scalar, Scalar]:
        """Flags: it lies too low now; it fell or diverged before this pass; it has by now."""
        if not share:
            return 0.0, 0.0, 0.0
        fallen = flag(self.body.height < parameter(share) * self.at_start(self.body.height))
        before = self.loop.carry(0.0)
        return fallen, before, self.loop.update(before, maximum(before, maximum(fallen, 1.0 - self.sound)))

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


def _check_muscles(tree: Tree) -> None:
    at_rest = Pose(tree, tree.pose({}))
    for muscle in tree.model.muscles:
        if isinstance(muscle, VirtualMuscle):
            check_proportions(muscle, cast(float, measure_path(at_rest, muscle.path)[0]))
