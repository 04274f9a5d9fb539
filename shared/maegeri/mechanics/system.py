"""A whole model's mechanics: its skeleton with all of its forces, in SI units.

    mechanics = Mechanics(model)
    instant = mechanics.instant(q, speeds)
    balance = mechanics.balance(instant, mechanics.initial_state(instant, excitations), excitations)
    balance.accelerations(), balance.rates()

Those two are the right-hand side of the model's differential equations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from maegeri.compiler.differentiate import derivative
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.constraints import (
    DOUBLE_SOFTNESS,
    Constraint,
    correction,
    flat,
    loops_of,
    prescriptions_of,
)
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.force import Action, Force, Instant, State, force_of
from maegeri.mechanics.forces import (  # noqa: F401  (each registers its force)
    actuator,
    contact,
    limit,
    path_springs,
    prescribed,
    springs,
)
from maegeri.mechanics.forces.stop import stops_of
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.linear import Factors
from maegeri.mechanics.loads import Load, moments_of, wrenches_of
from maegeri.mechanics.muscles import hill, virtual  # noqa: F401
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.spatial import Wrench
from maegeri.model.model import Model

States = Mapping[str, State]
"""The states of the forces that have any, by the forces' names."""


class Mechanics:
    """`forces` are those of the model's parts, and `stops` those of its coordinates."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.tree = Tree(model)
        parts = [*model.muscles, *model.actuators, *model.limits, *model.contacts, *model.forces]
        self.forces = [force_of(part, model) for part in parts]
        self.stops = stops_of(self.tree)
        self.loops = loops_of(self.tree)
        self.prescriptions = prescriptions_of(self.tree)
        self.constraints: list[Constraint] = [*self.loops, *self.prescriptions]

    def instant(self, q: Sequence[Scalar], speeds: Sequence[Scalar], time: Scalar = 0.0) -> Instant:
        """From the free coordinates and their speeds, in the order of `tree.free`."""
        return Instant(Pose(self.tree, q), speeds, time)

    def initial_state(self, instant: Instant, excitations: Mapping[str, Scalar]) -> States:
        states = {}
        for force in self.forces:
            if state := force.initial_state(instant, _excitation_of(force, excitations)):
                states[force.name] = state
        return states

    def balance(self, instant: Instant, states: States, excitations: Mapping[str, Scalar]) -> "Balance":
        """What every force does. An excitation that is left out is zero."""
        actions = {
            force: force.act(instant, states.get(force.name, {}), _excitation_of(force, excitations))
            for force in [*self.forces, *self.stops]
        }
        return Balance(instant, actions, self.constraints)


@dataclass(frozen=True)
class Balance:
    """All the forces on the skeleton at one instant, and what follows from them."""

    instant: Instant
    actions: Mapping[Force, Action]
    constraints: Sequence[Constraint] = ()

    def rates(self) -> States:
        return {force.name: action.rates for force, action in self.actions.items() if action.rates}

    def accelerations(self) -> list[Scalar]:
        """Forward dynamics, by free coordinate. The constraints keep their gaps' rates as they are."""
        still = [0.0] * len(self.instant.speeds)
        surplus = [-moment for moment in self.missing_moments(still)]
        response = Factors(Dynamics(self.instant.pose).mass_matrix()).solve
        unconstrained = response(surplus)
        groups = [
            group for held in self.constraints for group in held.gaps(self.instant.pose, self.instant.time)
        ]
        wanted = [
            -self._coasting_acceleration(place) - rate_of(gap.line.slopes, unconstrained)
            for place, gap in enumerate(flat(groups))
        ]
        changes = correction(groups, wanted, response, len(still), DOUBLE_SOFTNESS).changes
        return [a + change for a, change in zip(unconstrained, changes, strict=True)]

    def missing_moments(self, accelerations: Sequence[Scalar]) -> list[Scalar]:
        """Inverse dynamics: what these accelerations need on each free coordinate, beyond the forces."""
        needed = Dynamics(self.instant.pose).needed_moments(self.instant.speeds, accelerations)
        given = moments_of(self._loads())
        return [moment - given.get(index, 0.0) for index, moment in enumerate(needed)]

    def joint_reactions(self, accelerations: Sequence[Scalar]) -> dict[str, Wrench]:
        """Each parent's whole wrench on its body, in that body's frame and about its origin.

        A path that is a formula has no points to pull on, so it counts as a motor inside its joints. What
        closed loops bear is not among the forces here; a simulation's channels have that.
        """
        dynamics = Dynamics(self.instant.pose)
        return dynamics.joint_reactions(self.instant.speeds, accelerations, wrenches_of(self._loads()))

    def _coasting_acceleration(self, place: int) -> Scalar:
        """Of one of the constraints' gaps, while the coordinates keep their speeds."""
        pose, speeds, time = self.instant

        def rate_after(seconds: Scalar) -> Scalar:
            later = Pose(pose.tree, [q + seconds * w for q, w in zip(pose.q, speeds, strict=True)])
            gaps = [gap for held in self.constraints for gap in flat(held.gaps(later, time + seconds))]
            return gaps[place].rate(speeds)

        return derivative(rate_after)(0.0)

    def _loads(self) -> list[Load]:
        return [load for action in self.actions.values() for load in action.loads]


def _excitation_of(force: Force, excitations: Mapping[str, Scalar]) -> Scalar:
    return excitations.get(force.name, 0.0) if force.is_excited else 0.0
