"""Spatial vectors and inertias.

Each is expressed in one link's frame, about that frame's origin.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.vectors import IDENTITY, ZERO, Matrix, Placement, Vector, outer
from maegeri.model.skeleton import Body


@dataclass(frozen=True)
class Wrench:
    """A moment and a force, or an angular and a linear momentum."""

    moment: Vector = ZERO
    force: Vector = ZERO

    def __add__(self, other: "Wrench") -> "Wrench":
        return Wrench(self.moment + other.moment, self.force + other.force)

    def __sub__(self, other: "Wrench") -> "Wrench":
        return Wrench(self.moment - other.moment, self.force - other.force)

    def __mul__(self, factor: Scalar) -> "Wrench":
        return Wrench(self.moment * factor, self.force * factor)

    @property
    def entries(self) -> list[Scalar]:
        return [*self.moment, *self.force]

    @staticmethod
    def of(entries: Sequence[Scalar]) -> "Wrench":
        return Wrench(Vector(*entries[:3]), Vector(*entries[3:]))

    def in_parent(self, link: Placement) -> "Wrench":
        force = link.rotation.times(self.force)
        return Wrench(link.rotation.times(self.moment) + link.origin.cross(force), force)


@dataclass(frozen=True)
class Twist:
    """An angular and a linear velocity, or their rates of change."""

    angular: Vector = ZERO
    linear: Vector = ZERO

    def __add__(self, other: "Twist") -> "Twist":
        return Twist(self.angular + other.angular, self.linear + other.linear)

    def __mul__(self, factor: Scalar) -> "Twist":
        return Twist(self.angular * factor, self.linear * factor)

    def in_child(self, link: Placement) -> "Twist":
        back = link.rotation.transposed()
        return Twist(back.times(self.angular), back.times(self.linear + self.angular.cross(link.origin)))

    def in_parent(self, link: Placement) -> "Twist":
        angular = link.rotation.times(self.angular)
        return Twist(angular, link.rotation.times(self.linear) + link.origin.cross(angular))

    def at(self, point: Vector) -> Vector:
        """The velocity of a point that is carried along."""
        return self.linear + self.angular.cross(point)

    def power(self, wrench: Wrench) -> Scalar:
        return self.angular.dot(wrench.moment) + self.linear.dot(wrench.force)

    def cross(self, other: "Twist") -> "Twist":
        """How fast `other` changes when it is carried along at this velocity."""
        linear = self.angular.cross(other.linear) + self.linear.cross(other.angular)
        return Twist(self.angular.cross(other.angular), linear)

    def cross_wrench(self, other: Wrench) -> Wrench:
        """How fast `other` changes when it is carried along at this velocity."""
        moment = self.angular.cross(other.moment) + self.linear.cross(other.force)
        return Wrench(moment, self.angular.cross(other.force))


@dataclass(frozen=True)
class Inertia:
    """Mass (kg), mass times centre of mass (kg m), and the inertia tensor about the origin (kg m²)."""

    mass: Scalar
    first_moment: Vector
    tensor: Matrix

    @staticmethod
    def of(body: Body | None) -> "Inertia":
        if body is None:
            return Inertia(0.0, ZERO, IDENTITY * 0.0)
        central = Inertia(body.mass, ZERO, Matrix(*(Vector(*row) for row in body.inertia_tensor)))
        return central.in_parent(Placement(origin=Vector(*body.center_of_mass)))

    def __add__(self, other: "Inertia") -> "Inertia":
        return Inertia(
            self.mass + other.mass, self.first_moment + other.first_moment, self.tensor + other.tensor
        )

    def times(self, twist: Twist) -> Wrench:
        moment = self.tensor.times(twist.angular) + self.first_moment.cross(twist.linear)
        return Wrench(moment, twist.linear * self.mass + twist.angular.cross(self.first_moment))

    def in_parent(self, link: Placement) -> "Inertia":
        p, turned = link.origin, link.rotation.times(self.first_moment)
        shifted = turned + p * self.mass
        # The parallel-axis theorem, for a tensor that is not about the centre of mass.
        transfer = IDENTITY * p.dot(turned + shifted) - outer(turned, p) - outer(p, shifted)
        return Inertia(
            self.mass, shifted, link.rotation @ self.tensor @ link.rotation.transposed() + transfer
        )


@dataclass(frozen=True)
class ArticulatedInertia:
    """Of a body that carries others on joints: a symmetric 6 × 6 matrix, from a twist to a wrench."""

    rows: Sequence[Sequence[Scalar]]

    @staticmethod
    def of(rigid: Inertia) -> "ArticulatedInertia":
        unit_twists = [
            *(Twist(angular=axis) for axis in IDENTITY),
            *(Twist(linear=axis) for axis in IDENTITY),
        ]
        return ArticulatedInertia([rigid.times(twist).entries for twist in unit_twists])

    def __add__(self, other: "ArticulatedInertia") -> "ArticulatedInertia":
        return _symmetric(lambda i, j: self.rows[i][j] + other.rows[i][j])

    def plus_outer(self, wrench: Wrench, factor: Scalar) -> "ArticulatedInertia":
        """I + factor · w·wᵀ."""
        w, scaled = wrench.entries, (wrench * factor).entries
        return _symmetric(lambda i, j: self.rows[i][j] + scaled[i] * w[j])

    def times(self, twist: Twist) -> Wrench:
        return Wrench.of([twist.power(Wrench.of(row)) for row in self.rows])

    def in_parent(self, link: Placement) -> "ArticulatedInertia":
        """X·I·Xᵀ, where X takes a wrench to the parent's frame."""
        once = [Wrench.of(row).in_parent(link).entries for row in self.rows]
        twice = [Wrench.of(column).in_parent(link).entries for column in zip(*once, strict=True)]
        return _symmetric(lambda i, j: twice[i][j])


def _symmetric(entry: Callable[[int, int], Scalar]) -> ArticulatedInertia:
    """Only the lower triangle is computed."""
    lower = [[entry(i, j) for j in range(i + 1)] for i in range(6)]
    return ArticulatedInertia([[lower[max(i, j)][min(i, j)] for j in range(6)] for i in range(6)])
