"""The equations of one frame of a motion, traced once and compiled for all frames. SI units.

A *driver* is whatever static optimisation may use: a muscle, a motor, a reserve, or a gap of a closed loop.
Its loads are in proportion to its *control*, such as a muscle's activation.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from maegeri.compiler.trace import Scalar, equals
from maegeri.dynamics.options import Sharing
from maegeri.dynamics.outside import is_from_outside
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.force import Force, Instant
from maegeri.mechanics.forces.limit import LimitForce
from maegeri.mechanics.forces.path_springs import ClutchedSpringForce
from maegeri.mechanics.forces.prescribed import loads_from_outside
from maegeri.mechanics.loads import AppliedWrench, Load, OnCoordinates, moments_of
from maegeri.mechanics.muscles.muscle import MuscleForce
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.reactions import forces_on_bodies, reaction_forces
from maegeri.mechanics.system import Mechanics
from maegeri.model.hill import HillMuscle, Thelen

# Where a motor drives a coordinate, its reserve is this much weaker, and so acts only when that is spent.
_BEHIND_A_MOTOR = 0.01
_LOOP_GAIN = 1e5  # N or N m, so that what a loop bears costs next to nothing

Role = Literal["muscle", "motor", "reserve", "loop"]


class Driver(NamedTuple):
    """`loads` and `force` are those of a control of 1. A muscle has its `passive` force without any."""

    role: Role
    name: str
    low: float
    high: float
    loads: list[Load]
    force: Scalar
    passive: Scalar = 0.0

    def loads_at(self, control: Scalar) -> list[Load]:
        active = [load._replace(force=load.force * control) for load in self.loads]
        return active if equals(self.passive, 0) else [*active, Load(self.loads[0].line, -self.passive)]


class Frame:
    """A model at one `instant` with these `accelerations`, under wrenches from `outside`."""

    def __init__(
        self,
        mechanics: Mechanics,
        instant: Instant,
        accelerations: Sequence[Scalar],
        outside: Sequence[AppliedWrench],
    ) -> None:
        self._mechanics = mechanics
        self._instant = instant
        self._accelerations = accelerations
        model = mechanics.model
        passive = [f for f in mechanics.forces if not f.is_excited and not is_from_outside(f, model)]
        self._passive = {force: force.act(instant, {}, 0.0).loads for force in [*passive, *mechanics.stops]}
        self._given = [load for loads in self._passive.values() for load in loads]
        self._given += [load for wrench in outside for load in loads_from_outside(instant.pose, wrench)]

    def moments(self) -> list[Scalar]:
        """What muscles and motors must give about each free coordinate."""
        needed = Dynamics(self._instant.pose).needed_moments(self._instant.speeds, self._accelerations)
        given = moments_of(self._given)
        return [moment - given.get(index, 0.0) for index, moment in enumerate(needed)]

    def stop_moments(self) -> Mapping[int, Scalar]:
        """About each coordinate that has a stop or a limit."""
        holding = [force for force in self._passive if isinstance(force, LimitForce)] + self._mechanics.stops
        return moments_of(load for force in holding for load in self._passive[force])

    def reactions(self, drivers: Sequence[Driver], controls: Sequence[Scalar]) -> dict[str, list[Scalar]]:
        """The force of each parent on its body, in the body's frame."""
        driven = [
            load
            for driver, control in zip(drivers, controls, strict=True)
            for load in driver.loads_at(control)
        ]
        pose, speeds, _ = self._instant
        forces = reaction_forces(pose, speeds, self._accelerations, forces_on_bodies([*self._given, *driven]))
        return {body: list(force) for body, force in forces.items()}

    def drivers(self, sharing: Sharing, balanced: Sequence[str]) -> list[Driver]:
        """With a reserve on each of the `balanced` coordinates."""
        excited = [
            f for f in self._mechanics.forces if f.is_excited and not isinstance(f, ClutchedSpringForce)
        ]
        return [
            *(self._muscle(f, sharing) if isinstance(f, MuscleForce) else self._motor(f) for f in excited),
            *(self._reserve(name, sharing) for name in balanced),
            *self._loop_gaps(),
        ]

    def _muscle(self, force: MuscleForce, sharing: Sharing) -> Driver:
        muscle = force.muscle
        path = measure_path(self._instant.pose, muscle.path)
        strength = force.strength(path.length, path.speed(self._instant.speeds))
        tension = strength.active
        if sharing.pennation or isinstance(muscle, Thelen):
            tension = tension * strength.cos_pennation
        low, high = self._mechanics.model.control_ranges[muscle.name]
        if isinstance(muscle, HillMuscle):
            low = min(max(low, muscle.min_activation), high)
        passive = strength.passive if sharing.passive else 0.0
        return Driver("muscle", muscle.name, low, high, [Load(path, -tension)], tension, passive)

    def _motor(self, force: Force) -> Driver:
        action = force.act(self._instant, {"activation": 1.0}, 1.0)
        low, high = self._mechanics.model.control_ranges[force.name]
        return Driver("motor", force.name, low, high, action.loads, action.outputs["force"])

    def _reserve(self, coordinate: str, sharing: Sharing) -> Driver:
        model = self._mechanics.model
        gain = sharing.residual if coordinate in model.floating_coordinates() else sharing.reserve
        if any(actuator.coordinate == coordinate for actuator in model.actuators):
            gain = _BEHIND_A_MOTOR * sharing.reserve
        pose = self._instant.pose
        line = OnCoordinates(pose.tree.force_slopes(coordinate, pose.q))
        return Driver("reserve", coordinate, -math.inf, math.inf, [Load(line, gain)], gain)

    def _loop_gaps(self) -> Iterator[Driver]:
        for loop in self._mechanics.loops:
            for gap in flat(loop.gaps(self._instant.pose)):
                yield Driver("loop", loop.name, -math.inf, math.inf, [Load(gap.line, _LOOP_GAIN)], _LOOP_GAIN)
