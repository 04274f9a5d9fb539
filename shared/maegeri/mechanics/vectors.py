"""Vectors, rotations and rigid placements whose entries may be numbers, arrays or traced values."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from maegeri.compiler.functions import cos, sin, sqrt, where
from maegeri.compiler.trace import Scalar, equals


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is twice as slow to make
class Vector:
    x: Scalar = 0.0
    y: Scalar = 0.0
    z: Scalar = 0.0

    def __iter__(self) -> Iterator[Scalar]:
        return iter((self.x, self.y, self.z))

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: Scalar) -> "Vector":
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: "Vector") -> Scalar:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def norm(self) -> Scalar:
        """Never quite zero, so that it can be divided by."""
        return sqrt(1e-24 + self.x * self.x + self.y * self.y + self.z * self.z)

    def unit(self) -> "Vector":
        return self * (1.0 / self.norm())

    def scaled(self, factors: "Vector") -> "Vector":
        return Vector(self.x * factors.x, self.y * factors.y, self.z * factors.z)

    def cross(self, other: "Vector") -> "Vector":
        return Vector(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )


@dataclass(slots=True, unsafe_hash=True)
class Matrix:
    """3 × 3, by rows."""

    x: Vector
    y: Vector
    z: Vector

    def __iter__(self) -> Iterator[Vector]:
        return iter((self.x, self.y, self.z))

    def __add__(self, other: "Matrix") -> "Matrix":
        return Matrix(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return Matrix(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: Scalar) -> "Matrix":
        return Matrix(self.x * factor, self.y * factor, self.z * factor)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        if self is IDENTITY or other is IDENTITY:
            return other if self is IDENTITY else self
        columns = other.transposed()
        return Matrix(columns.times(self.x), columns.times(self.y), columns.times(self.z))

    def times(self, vector: Vector) -> Vector:
        if self is IDENTITY or vector is ZERO:
            return vector
        return Vector(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))

    def transposed(self) -> "Matrix":
        x, y, z = self.x, self.y, self.z
        return (
            self
            if self is IDENTITY
            else Matrix(Vector(x.x, y.x, z.x), Vector(x.y, y.y, z.y), Vector(x.z, y.z, z.z))
        )


ZERO = Vector()
IDENTITY = Matrix(Vector(x=1.0), Vector(y=1.0), Vector(z=1.0))


def choose(condition: Scalar, a: Vector, b: Vector) -> Vector:
    return Vector(*(where(condition, this, that) for this, that in zip(a, b, strict=True)))


def outer(a: Vector, b: Vector) -> Matrix:
    return Matrix(b * a.x, b * a.y, b * a.z)


def rotation(axis: Vector, angle: Scalar) -> Matrix:
    """The rotation by `angle` (radians) about the unit vector `axis`, by Rodrigues' formula."""
    (x, y, z), c, s = axis, cos(angle), sin(angle)

    def entry(along: Scalar, identity: float, across: Scalar) -> Scalar:
        # Known zeros are left out, so that they stay numbers also where the angle is an array.
        terms = [
            factor * wave for factor, wave in ((identity - along, c), (across, s)) if not equals(factor, 0)
        ]
        return sum(terms, along)

    return Matrix(
        Vector(entry(x * x, 1, 0), entry(x * y, 0, -z), entry(x * z, 0, y)),
        Vector(entry(y * x, 0, z), entry(y * y, 1, 0), entry(y * z, 0, -x)),
        Vector(entry(z * x, 0, -y), entry(z * y, 0, x), entry(z * z, 1, 0)),
    )


def fixed_rotation(degrees: Sequence[Scalar]) -> Matrix:
    """Turns about x, then the new y, then the new z."""
    if all(equals(angle, 0) for angle in degrees):
        return IDENTITY
    turned = IDENTITY
    for axis, angle in zip(IDENTITY, degrees, strict=True):
        turned = turned @ rotation(axis, angle * (math.pi / 180))
    # Right angles must give exact zeros, or nothing would fold.
    return Matrix(*(Vector(*map(_without_rounding, row)) for row in turned))


def _without_rounding(entry: Scalar) -> Scalar:
    return 0.0 if isinstance(entry, float) and abs(entry) < 1e-15 else entry


@dataclass(frozen=True)
class Placement:
    """Where a frame lies in another: the directions of its axes as columns, and its origin (m)."""

    rotation: Matrix = IDENTITY
    origin: Vector = ZERO

    def __matmul__(self, inner: "Placement") -> "Placement":
        return Placement(self.rotation @ inner.rotation, self.locate(inner.origin))

    def locate(self, point: Vector) -> Vector:
        """A point of this frame, in the outer one."""
        return self.origin + self.rotation.times(point)

    def inverse(self) -> "Placement":
        back = self.rotation.transposed()
        return Placement(back, back.times(self.origin) * -1.0)


ORIGIN = Placement()
