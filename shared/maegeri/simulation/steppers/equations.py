"""The skeleton's equations in one step, with its dampers taken implicitly.

    (M + τ·D + h²/12·K)·a = moments − bias + τ·D·a_old

The forces were taken at speeds predicted with a_old. The terms in their damping D correct that, and keep
stiff dampers stable. The term in the springs' stiffness K is Numerov's, and keeps their vibrations in phase.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from maegeri.compiler.budget import expect
from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.articulated import ArticulatedBodies, PointMass
from maegeri.mechanics.constraints import Response
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.force import Instant
from maegeri.mechanics.linear import Factors, row_lengths
from maegeri.mechanics.loads import AgainstTheGround, GeneralizedForces, Load
from maegeri.mechanics.pose import add_slopes, rate_of
from maegeri.mechanics.system import Mechanics

# Coordinates between the ground and any body, beyond which the articulated-body method is the cheaper.
_DEEP = 30
# Counted in spatial chains: for a joint, and for each coordinate that is carried past it.
_OPERATIONS_PER_JOINT, _OPERATIONS_PER_COUPLING = 600, 45
# The second round corrects which stops are touched; with one, a light foot chatters on its stop.
STOP_ROUNDS = 2


class Equations(NamedTuple):
    """mass·accelerations = moments. A solver may know of more mass than is written here."""

    mass: list[list[Scalar]]
    moments: list[Scalar]
    solver: Callable[[list[list[Scalar]]], Response]

    def copy(self) -> "Equations":
        return Equations([list(row) for row in self.mass], list(self.moments), self.solver)

    def response(self) -> Response:
        """The accelerations that any moments give."""
        return self.solver(self.mass)


class Weights(NamedTuple):
    """Of the damping and of the stiffness in the matrix: τ and h²/12."""

    tau: Scalar
    of_stiffness: Scalar


class Assembly:
    """Gathers the loads of one pass. It writes out the whole matrix M + τ·D."""

    def __init__(self) -> None:
        self._forces = GeneralizedForces()

    def add(self, loads: Iterable[Load]) -> None:
        self._forces.add(loads)

    def equations(self, now: Instant, weights: Weights, old_accelerations: Sequence[Scalar]) -> Equations:
        dynamics = Dynamics(now.pose)
        bias = dynamics.bias(now.speeds)
        equations = Equations(
            dynamics.mass_matrix(), self._moments_less(bias), lambda mass: Factors(mass).solve
        )
        self._add_slopes(equations, weights, old_accelerations)
        return equations

    def _moments_less(self, bias: Sequence[Scalar]) -> list[Scalar]:
        return [self._forces.moments.get(j, 0.0) - held for j, held in enumerate(bias)]

    def _add_slopes(
        self, equations: Equations, weights: Weights, old_accelerations: Sequence[Scalar]
    ) -> None:
        mass, moments, _ = equations
        for (i, j), stiffness in self._forces.stiffness.items():
            mass[i][j] = mass[i][j] + weights.of_stiffness * stiffness
        for (i, j), damping in self._forces.damping.items():
            added_mass = weights.tau * damping
            mass[i][j] = mass[i][j] + added_mass
            moments[i] = moments[i] + added_mass * old_accelerations[j]
            if i != j:
                moments[j] = moments[j] + added_mass * old_accelerations[i]


class DeepAssembly(Assembly):
    """Leaves M to the articulated bodies, and with it each damper against the ground.

    In the matrix, such a damper would couple all the coordinates that carry its body.
    """

    def __init__(self, solves: int) -> None:
        super().__init__()
        self._solves = solves
        self._loads: list[Load] = []

    def add(self, loads: Iterable[Load]) -> None:
        self._loads += loads

    def equations(self, now: Instant, weights: Weights, old_accelerations: Sequence[Scalar]) -> Equations:
        point_masses = []
        others = []
        for load in self._loads:
            line = load.line
            along = line.unit_wrench() if isinstance(line, AgainstTheGround) else None
            if along is None:
                others.append(load)
                continue
            mass = weights.tau * load.damping
            point_masses.append(PointMass(along, mass))
            correction = mass * rate_of(line.slopes, old_accelerations)
            add_slopes(self._forces.moments, line.slopes, load.force + correction)

        size = len(now.speeds)
        expect(_operations(others, size, self._solves))
        self._forces.add(others)
        moments = self._moments_less(Dynamics(now.pose).bias(now.speeds))
        added: list[list[Scalar]] = [[0.0] * size for _ in range(size)]
        bodies = ArticulatedBodies(now.pose, point_masses)
        equations = Equations(added, moments, lambda mass: partial(bodies.solve, mass))
        self._add_slopes(equations, weights, old_accelerations)
        return equations


def assembly_for(mechanics: Mechanics) -> Assembly:
    if mechanics.tree.depth <= _DEEP:
        return Assembly()
    return DeepAssembly(solves=STOP_ROUNDS if mechanics.stops else 1)


def _operations(loads: Iterable[Load], size: int, solves: int) -> int:
    """About how many it takes to write these loads' slopes into the matrix, and to solve with it."""
    spans = [
        load.line.slopes.keys()
        for load in loads
        if not (equals(load.damping, 0) and equals(load.stiffness, 0))
    ]
    linked: list[set[int]] = [set() for _ in range(size)]
    for span in filter(None, spans):
        linked[max(span)] |= span
    solving = sum(
        _OPERATIONS_PER_JOINT + _OPERATIONS_PER_COUPLING * length + length**2
        for length in row_lengths(linked)
    )
    return sum(len(span) ** 2 for span in spans) + solves * solving
