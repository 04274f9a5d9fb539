"""What the wrapping of all shapes shares."""

from typing import NamedTuple

from maegeri.compiler.functions import flag, maximum, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.vectors import Vector
from maegeri.model.paths import Surface

Around = tuple[Scalar, Scalar, Vector, Vector, Scalar]
"""Flags for wrapped and mandatory, the two tangent points, and the length between them."""


class Shape(NamedTuple):
    """Half the extent along each axis, and the unit vector towards the side that paths must take, or zero."""

    x: Scalar
    y: Scalar
    z: Scalar
    side_x: Scalar
    side_y: Scalar
    side_z: Scalar

    @staticmethod
    def of(surface: Surface) -> "Shape":
        radius, sign = surface.radius or 0.0, -1.0 if surface.side.startswith("-") else 1.0
        sizes = surface.radii or (radius, radius, surface.length / 2 if surface.length else radius)
        return Shape(*sizes, *(sign * (surface.side.lstrip("-") == axis) for axis in "xyz"))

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
