"""What forces do to a skeleton, in SI units.

Every force acts along lines. A line's `slopes` say how it loads the coordinates, which is all that
accelerations need. It can also say where it bears on the bodies, which is what joint reactions need.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.pose import Pose, Slopes, add_slopes, rate_of
from maegeri.mechanics.spatial import Wrench
from maegeri.mechanics.vectors import ZERO, Vector


class AppliedWrench(NamedTuple):
    """A `force` at a `point` of a body, and a `couple` on it. All are in the ground's frame."""

    body: str
    point: Vector
    force: Vector
    couple: Vector = ZERO

    def in_its_body(self, pose: Pose) -> Wrench:
        """In the body's frame, and about its origin."""
        about_ground_origin = Wrench(self.point.cross(self.force) + self.couple, self.force)
        return about_ground_origin.in_parent(pose.body(self.body).inverse())


class Line(Protocol):
    """A distance or an angle, which a positive force along it makes grow."""

    @property
    def slopes(self) -> Slopes:
        """Its derivative by each free coordinate."""

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        """Where such a force bears on bodies. Whatever of `slopes` that leaves out acts on coordinates."""


@runtime_checkable
class AgainstTheGround(Protocol):
    """A line that may run from one body to the ground."""

    def unit_wrench(self) -> AppliedWrench | None:
        """All that a unit force along it does, if that is one wrench on one body."""


class Load(NamedTuple):
    """A `force` (N, or N m) along a line.

    It falls by `damping` per unit of the line's rate of growth, and by `stiffness` per unit of its growth.
    Both only help a stepper, and may be left out.
    """

    line: Line
    force: Scalar
    damping: Scalar = 0.0
    stiffness: Scalar = 0.0


class Measure(NamedTuple):
    """A line, and how long it is or how far it has turned."""

    line: Line
    size: Scalar


@dataclass(frozen=True)
class OnCoordinates:
    """A line without geometry, such as a coordinate itself. Like a motor in a joint, it bears on no point."""

    slopes: Slopes

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        return []


@dataclass(frozen=True)
class AtPoint:
    """The way that a `point` of a body goes in a `direction`. Both are in the ground's frame."""

    pose: Pose
    body: str
    point: Vector
    direction: Vector

    @cached_property
    def slopes(self) -> Slopes:
        return self.pose.point_slopes(self.body, self.point, self.direction)

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        return [AppliedWrench(self.body, self.point, self.direction * force)]


Triangle = dict[tuple[int, int], Scalar]
"""The lower triangle of a symmetric matrix, by row and column."""


@dataclass
class GeneralizedForces:
    """The sum of loads, on each free coordinate.

    The `moments` fall by `damping` per unit of each speed, and by `stiffness` per unit of each coordinate.
    """

    moments: Slopes = field(default_factory=dict)
    damping: Triangle = field(default_factory=dict)
    stiffness: Triangle = field(default_factory=dict)

    def add(self, loads: Iterable[Load]) -> None:
        for load in loads:
            add_slopes(self.moments, load.line.slopes, load.force)
            _add_outer(self.damping, load.line.slopes, load.damping)
            _add_outer(self.stiffness, load.line.slopes, load.stiffness)


def _add_outer(matrix: Triangle, slopes: Slopes, factor: Scalar) -> None:
    if equals(factor, 0):
        return
    for row, slope in slopes.items():
        weighted = factor * slope
        for column in slopes:
            if column <= row:
                matrix[row, column] = matrix.get((row, column), 0.0) + weighted * slopes[column]


def power_of(loads: Iterable[Load], speeds: Sequence[Scalar]) -> Scalar:
    """Watts that the loads give to the skeleton."""
    return sum(load.force * rate_of(load.line.slopes, speeds) for load in loads)


def moments_of(loads: Iterable[Load]) -> Slopes:
    """About each free coordinate that the loads reach."""
    moments: Slopes = {}
    for load in loads:
        add_slopes(moments, load.line.slopes, load.force)
    return moments


def wrenches_of(loads: Iterable[Load]) -> list[AppliedWrench]:
    return [wrench for load in loads for wrench in load.line.wrenches(load.force)]
