"""What holds a skeleton with whatever force that takes: closed loops and prescribed coordinates. SI units."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from maegeri.compiler.differentiate import with_slope
from maegeri.compiler.functions import sqrt
from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.curves import function_of
from maegeri.mechanics.force import Action, Agent, Output
from maegeri.mechanics.forces.outputs import FORCE, ON_A_COORDINATE, TORQUE, force_and_torque
from maegeri.mechanics.joints import unit_vector
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.linear import solve
from maegeri.mechanics.loads import Line, Load, Measure, OnCoordinates, power_of
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.relative import Pair
from maegeri.mechanics.vectors import IDENTITY, Vector
from maegeri.model.constraints import AnyConstraint, DistanceConstraint, LineConstraint, WeldConstraint
from maegeri.model.curves import TimeCurve

Response = Callable[[Sequence[Scalar]], list[Scalar]]
"""How the free coordinates yield to a moment on each, such as the inverse of the mass matrix gives."""
# A loop often repeats what the joints say already, as a point does in a plane, and its equations are then
# singular. So each gap gives way by this share of its group's own response, which single precision can hold.
SINGLE_SOFTNESS = 1e-5
DOUBLE_SOFTNESS = 1e-13
_LEAST_RESPONSE = 0.1  # in that, so that rounding cannot move a group which nothing else can


class Gap(NamedTuple):
    """A distance or an angle that is to be zero. It grows by `drift` a second while nothing moves."""

    line: Line
    size: Scalar
    drift: Scalar = 0.0

    def rate(self, speeds: Sequence[Scalar]) -> Scalar:
        return rate_of(self.line.slopes, speeds) + self.drift


Group = list[Gap]
"""Gaps of one constraint that have one unit."""


class Constraint(Agent, ABC):
    @abstractmethod
    def gaps(self, pose: Pose, time: Scalar) -> list[Group]: ...

    @abstractmethod
    def action(self, gaps: list[Group], loads: list[Load], speeds: Sequence[Scalar]) -> Action:
        """From the loads that hold its gaps."""


class ClosedLoop(Constraint):
    """It reports what it does to its second body, in the ground's frame, and how far it has opened."""

    outputs: ClassVar[Mapping[str, Output]] = {**FORCE, "gap": Output("metres", in_reports=False)}

    def __init__(self, part: AnyConstraint) -> None:
        self.name = part.name
        self.part = part

    def channel(self, output: str) -> str:
        return f"constraint/{self.name}/{output}"

    def gaps(self, pose: Pose, time: Scalar = 0.0) -> list[Group]:
        """The distances come first."""
        part = self.part
        pair = Pair(pose, part.first, part.second)
        if isinstance(part, DistanceConstraint):
            line, distance = pair.distance()
            return [[Gap(line, distance - part.distance)]]
        axes = square_to(unit_vector(part.direction)) if isinstance(part, LineConstraint) else IDENTITY
        groups: list[list[Measure]] = [[pair.offset(axis) for axis in axes]]
        if isinstance(part, WeldConstraint):
            groups.append(pair.angles())
        return [[Gap(*measure) for measure in group] for group in groups]

    def action(self, gaps: list[Group], loads: list[Load], speeds: Sequence[Scalar]) -> Action:
        readings = force_and_torque(loads, self.part.second.body) | {"gap": width_of(gaps[0])}
        return Action(loads, {key: readings[key] for key in self.outputs})


class Weld(ClosedLoop):
    outputs: ClassVar[Mapping[str, Output]] = {**ClosedLoop.outputs, **TORQUE}


class Prescription(Constraint):
    """It drives the free coordinate `index` along a curve in time, and reports the force that this takes."""

    outputs: ClassVar[Mapping[str, Output]] = ON_A_COORDINATE

    def __init__(self, tree: Tree, index: int, curve: TimeCurve) -> None:
        self.name = tree.free[index].name
        self.index = index
        self._course = function_of(curve, tree.si_factors[self.name])

    def channel(self, output: str) -> str:
        return f"prescribed/{self.name}/{output}"

    @np.errstate(all="ignore")
    def wanted(self, time: Scalar) -> tuple[Scalar, Scalar]:
        """The coordinate's value and speed."""
        return with_slope(self._course, time)

    def gaps(self, pose: Pose, time: Scalar) -> list[Group]:
        value, speed = self.wanted(time)
        return [[Gap(OnCoordinates({self.index: 1.0}), pose.q[self.index] - value, -speed)]]

    def action(self, gaps: list[Group], loads: list[Load], speeds: Sequence[Scalar]) -> Action:
        return Action(loads, {"force": loads[0].force, "power": power_of(loads, speeds)})


def loops_of(tree: Tree) -> list[ClosedLoop]:
    parts = tree.model.constraints
    return [Weld(part) if isinstance(part, WeldConstraint) else ClosedLoop(part) for part in parts]


def prescriptions_of(tree: Tree) -> list[Prescription]:
    return [Prescription(tree, j, c.prescribed) for j, c in enumerate(tree.free) if c.prescribed]


def width_of(group: Group) -> Scalar:
    return sqrt(sum(gap.size * gap.size for gap in group))


def flat(groups: Sequence[Group]) -> list[Gap]:
    return [gap for group in groups for gap in group]


class Correction(NamedTuple):
    forces: list[Scalar]  # λ, along each gap
    changes: list[Scalar]  # x, of each free coordinate


def correction(
    groups: Sequence[Group], wanted: Sequence[Scalar], response: Response, size: int, softness: float
) -> Correction:
    """The forces along the gaps that change each by as much as is `wanted`, and what they do.

    With the gaps' slopes J and the response R to moments, they solve J·R·Jᵀ·λ = wanted, and x = R·Jᵀ·λ.
    """
    rows = [gap.line.slopes for gap in flat(groups)]
    responses = [response([slopes.get(j, 0.0) for j in range(size)]) for slopes in rows]
    matrix = [[rate_of(slopes, column) for column in responses[: i + 1]] for i, slopes in enumerate(rows)]
    first = 0
    for group in groups:
        places = range(first, first + len(group))
        give = softness * (_LEAST_RESPONSE + sum(matrix[i][i] for i in places))
        for i in places:
            matrix[i][i] = matrix[i][i] + give
        first = places.stop
    # No force could change a gap that has no slopes, such as one across the plane of a planar model.
    is_fixed = [all(equals(slope, 0) for slope in slopes.values()) for slopes in rows]
    forces = solve(matrix, [0.0 if fixed else change for fixed, change in zip(is_fixed, wanted, strict=True)])
    changes: list[Scalar] = [
        sum(force * column[j] for force, column in zip(forces, responses, strict=True)) for j in range(size)
    ]
    return Correction(forces, changes)


def square_to(direction: Vector) -> list[Vector]:
    """Two unit vectors at right angles to it and to each other."""
    least_like = min(IDENTITY, key=lambda axis: abs(direction.dot(axis)))
    first = direction.cross(least_like).unit()
    return [first, direction.cross(first)]
