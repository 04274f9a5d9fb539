"""What the wrapping of all shapes shares."""

from collections.abc import Sequence
from typing import NamedTuple

from maegeri.compiler.functions import flag, maximum, minimum, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.vectors import Vector
from maegeri.model.paths import Surface


class Meeting(NamedTuple):
    """Flags that are cheap to find, and that rule out most lines before their way round is sought."""

    may_wrap: Scalar
    mandatory: Scalar  # this line is to be wrapped in preference to any other


class Around(NamedTuple):
    """The way round a surface of a line that may wrap it, in the surface's frame."""

    wrapped: Scalar  # a flag; the rest counts only where it is 1
    entry: Vector  # the tangent point from the line's start
    exit: Vector  # and from its end
    arc: Scalar  # the length between them, along the surface

    def flat(self) -> list[Scalar]:
        """A subroutine returns a list of numbers."""
        return [self.wrapped, *self.entry, *self.exit, self.arc]

    @staticmethod
    def from_flat(values: Sequence[Scalar]) -> "Around":
        return Around(values[0], Vector(*values[1:4]), Vector(*values[4:7]), values[7])


class Shape(NamedTuple):
    """Half the extent along each axis, and the unit vector towards the side that paths must take, or zero.

    A torus has the radius of its tube as x, and that of its ring as y.
    """

    x: Scalar
    y: Scalar
    z: Scalar
    side_x: Scalar
    side_y: Scalar
    side_z: Scalar

    @staticmethod
    def of(surface: Surface) -> "Shape":
        radius = 0.0 if surface.radius is None else surface.radius
        half_length = radius if surface.length is None else surface.length / 2
        sizes = surface.radii or (
            radius,
            radius if surface.ring_radius is None else surface.ring_radius,
            half_length,
        )
        sign = -1.0 if surface.side.startswith("-") else 1.0
        side = (sign * (surface.side.lstrip("-") == axis) for axis in "xyz")
        return Shape(*sizes, *side)

    @property
    def radii(self) -> Vector:
        return Vector(self.x, self.y, self.z)

    @property
    def least_radius(self) -> Scalar:
        return minimum(self.x, minimum(self.y, self.z))

    @property
    def side(self) -> Vector:
        return Vector(self.side_x, self.side_y, self.side_z)

    def on_side(self, point: Vector) -> Scalar:
        """A flag. A point on the dividing plane counts as on its positive side."""
        return flag(self.side.dot(point + Vector(1e-30, 1e-30, 1e-30)) > 0.0)


def tangent_point(point: Vector, radius: Scalar, axis: Vector, sense: Scalar) -> Vector:
    """Where a line from `point` touches the circle about the origin, turning about `axis` in `sense` ±1."""
    per_square = 1.0 / (point.dot(point) + 1e-30)
    ahead = radius * sqrt(maximum(point.dot(point) - radius * radius, 0.0))
    return point * (radius * radius * per_square) + axis.cross(point) * (sense * ahead * per_square)


def nearest_to_origin(start: Vector, end: Vector) -> Scalar:
    """The fraction of the way from `start` to `end` at which their line comes closest to the origin."""
    line = end - start
    return -start.dot(line) / (line.dot(line) + 1e-30)


def cuts(start: Vector, end: Vector, radius: Scalar) -> Scalar:
    """A flag: the line passes within `radius` of the origin between its ends."""
    fraction = nearest_to_origin(start, end)
    nearest = start + (end - start) * fraction
    return where(fraction * (1.0 - fraction) > 0.0, flag(nearest.dot(nearest) < radius * radius), 0.0)


def outside(start: Vector, end: Vector, square_radius: Scalar) -> Scalar:
    return where(start.dot(start) < square_radius, 0.0, flag(end.dot(end) >= square_radius))


def sign_of(positive: Scalar) -> Scalar:
    """1 or −1, from a flag."""
    return 2.0 * positive - 1.0
