"""What forces do to a skeleton, in SI units.

Every force acts along lines. A line's `slopes` say how it loads the coordinates, which is all that
accelerations need. It can also say where it bears on the bodies, which is what joint reactions need.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.pose import Pose, Slopes, add_slopes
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
    """A `force` (N, or N m) along a line. It falls by `damping` per unit of the line's rate of growth."""

    line: Line
    force: Scalar
    damping: Scalar = 0.0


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


@dataclass
class GeneralizedForces:
    """The sum of loads, on each free coordinate.

    `damping` is the lower triangle of the matrix by which the `moments` fall per unit of each speed.
    """

    moments: Slopes = field(default_factory=dict)
    damping: dict[tuple[int, int], Scalar] = field(default_factory=dict)

    def add(self, loads: Iterable[Load]) -> None:
        for load in loads:
            add_slopes(self.moments, load.line.slopes, load.force)
            if not equals(load.damping, 0):
                self._add_damping(load.line.slopes, load.damping)

    def _add_damping(self, slopes: Slopes, damping: Scalar) -> None:
        for row, slope in slopes.items():
            weighted = damping * slope
            for column in slopes:
                if column <= row:
                    self.damping[row, column] = (
                        self.damping.get((row, column), 0.0) + weighted * slopes[column]
                    )


def moments_of(loads: Iterable[Load]) -> Slopes:
    """About each free coordinate that the loads reach."""
    moments: Slopes = {}
    for load in loads:
        add_slopes(moments, load.line.slopes, load.force)
    return moments


def wrenches_of(loads: Iterable[Load]) -> list[AppliedWrench]:
    return [wrench for load in loads for wrench in load.line.wrenches(load.force)]
