"""A skeleton as a tree of links, which a `Pose` places. All in SI units.

Each joint becomes a chain of links that move about or along one axis, so hinges, sliders, free
roots and joints with coupled axes are all the same to the dynamics. Locked and following
coordinates are substituted away: `q` always lists just the free ones, in `Tree.free` order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from maegeri.compiler.differentiate import derivative
from maegeri.compiler.functions import clamp, cos, sin
from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.curves import Function, curve_function
from maegeri.mechanics.vectors import ORIGIN, ZERO, Placement, Vector, fixed_rotation, rotation
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND, Axis, Body, Curve

GROUND_LINK = -1
_BARE = {"gravity", "coordinates", "bodies", "markers"}


@dataclass(frozen=True)
class Driven:
    """A quantity that is a function of the free coordinate `index`, or a constant if that is None."""

    index: int | None
    function: Function

    def value(self, q: Sequence[Scalar]) -> Scalar:
        return self.function(0.0 if self.index is None else q[self.index])

    def slope(self, q: Sequence[Scalar]) -> Scalar:
        return 0.0 if self.index is None else derivative(self.function)(q[self.index])

    def slopes(self, q: Sequence[Scalar]) -> dict[int, Scalar]:
        return {} if self.index is None else {self.index: self.slope(q)}

    def curvature(self, q: Sequence[Scalar]) -> Scalar:
        return 0.0 if self.index is None else derivative(derivative(self.function))(q[self.index])

    def rate(self, q: Sequence[Scalar], speeds: Sequence[Scalar]) -> Scalar:
        return 0.0 if self.index is None else self.slope(q) * speeds[self.index]

    def then(self, outer: Function) -> "Driven":
        return Driven(self.index, lambda x: outer(self.function(x)))


def _constant(value: float) -> Driven:
    return Driven(None, lambda _: value)


@dataclass(frozen=True)
class Link:
    """A frame that is fixed in its parent link's, or turns about or slides along one unit vector."""

    parent: int  # a link's number, or GROUND_LINK
    fixed: Placement = ORIGIN
    turn: Vector = ZERO
    slide: Vector = ZERO
    displacement: Driven | None = None
    body: Body | None = None

    def placement(self, q: Sequence[Scalar]) -> Placement:
        """This link's frame in its parent's."""
        if self.displacement is None:
            return self.fixed
        amount = self.displacement.value(q)
        return (
            Placement(origin=self.slide * amount)
            if self.turn is ZERO
            else Placement(rotation(self.turn, amount))
        )


class Tree:
    """A model's skeleton as links, each after its parent."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.si_factors = model.si_factors()
        self._ranges = {coordinate.name: coordinate.range for coordinate in model.coordinates}
        self._add_coordinates()
        self.balls = [
            tuple(str(a.coordinate) for a in b.joint.rotations) for b in model.bodies if b.joint.ball
        ]
        self.links: list[Link] = []
        self.link_of_body = {GROUND: GROUND_LINK}
        for body in model.bodies_from_root():
            self._add_body(body)

    def pose(self, given: dict[str, float]) -> list[float]:
        """`q` for coordinates in the user's units; those left out take their defaults."""
        return [given.get(c.name, c.default) * self.si_factors[c.name] for c in self.free]

    def force_slopes(self, name: str, q: Sequence[Scalar]) -> dict[int, Scalar]:
        """The speed along which a force on a coordinate works, per unit of each free coordinate's speed.

        That is the coordinate's own speed, but in a ball joint a component of the angular velocity.
        """
        if (ball := next((angles for angles in self.balls if name in angles), None)) is None:
            return self.coordinates[name].slopes(q)
        first, second, _ = (self.coordinates[angle].value(q) for angle in ball)
        slopes: dict[int, Scalar] = {}
        for angle, share in zip(ball, angular_velocity_rows(first, second)[ball.index(name)], strict=True):
            for index, slope in self.coordinates[angle].slopes(q).items():
                slopes[index] = slopes.get(index, 0.0) + share * slope
        return slopes

    def body_of_link(self, number: int) -> str:
        """The name of the body that a link is the frame of."""
        body = None if number == GROUND_LINK else self.links[number].body
        return body.name if body else GROUND

    @cached_property
    def depth(self) -> int:
        """The most free coordinates that move any one body."""
        movers: dict[int, frozenset[int]] = {GROUND_LINK: frozenset()}
        for number, link in enumerate(self.links):
            index = link.displacement.index if link.displacement else None
            movers[number] = movers[link.parent] if index is None else movers[link.parent] | {index}
        return max(map(len, movers.values()))

    @cached_property
    def signature(self) -> str:
        """The same for trees with the same skeleton and markers."""
        return self.model.model_dump_json(include=_BARE)

    def _add_coordinates(self) -> None:
        by_name = {coordinate.name: coordinate for coordinate in self.model.coordinates}
        # From the root outwards, so that the mass matrix factorises without fill-in.
        joints = [body.joint for body in self.model.bodies_from_root()]
        names = [axis.coordinate for joint in joints for axis in joint.translations + joint.rotations]
        ordered = [by_name[name] for name in dict.fromkeys([*names, *by_name]) if name]
        self.free = [coordinate for coordinate in ordered if coordinate.free]
        self.coordinates = {c.name: Driven(index, lambda x: x) for index, c in enumerate(self.free)}
        self.coordinates |= {
            c.name: _constant(c.default * self.si_factors[c.name]) for c in ordered if c.locked
        }
        for coordinate in self.model.followers():
            if coordinate.follows:
                factor = self.si_factors[coordinate.name]
                self.coordinates[coordinate.name] = self.driven(coordinate.follows, factor)

    def driven(self, curve: Curve, output_factor: float, within_range: bool = False) -> Driven:
        """The curve in SI units; `output_factor` turns its values, as written, into those."""
        if curve.coordinate is None:
            return _constant(0.0).then(curve_function(curve, 1.0, output_factor))
        source, factor = self.coordinates[curve.coordinate], self.si_factors[curve.coordinate]
        if within_range and (ends := self._ranges[curve.coordinate]):
            source = source.then(lambda x: clamp(x, ends[0] * factor, ends[1] * factor))
        return source.then(curve_function(curve, factor, output_factor))

    def _add_body(self, body: Body) -> None:
        joint = body.joint
        in_parent = Placement(
            fixed_rotation(joint.orientation),
            ZERO if all(equals(x, 0) for x in joint.location) else Vector(*joint.location),
        )
        in_child = Placement(fixed_rotation(joint.orientation_in_child), Vector(*joint.location_in_child))
        links, sign = self.links, -1.0 if joint.reverse else 1.0
        links.append(Link(self.link_of_body[body.parent], fixed=in_parent))
        moves = [(ZERO, direction(axis) * sign, self.driven(axis, 1.0)) for axis in joint.translations]
        moves += [
            (direction(axis) * sign, ZERO, self.driven(axis, math.pi / 180)) for axis in joint.rotations
        ]
        for turn, slide, displacement in moves[:: int(sign)]:
            links.append(Link(len(links) - 1, turn=turn, slide=slide, displacement=displacement))
        links.append(Link(len(links) - 1, fixed=in_child.inverse(), body=body))
        self.link_of_body[body.name] = len(links) - 1


@dataclass(frozen=True)
class _Skeleton:
    signature: str
    model: Model = field(compare=False)


def bare_tree(model: Model) -> Tree:
    """A tree for uses that need only the skeleton and its markers. Models that agree in those share it."""
    return _shared_tree(_Skeleton(model.model_dump_json(include=_BARE), model))


@lru_cache(maxsize=16)
def _shared_tree(skeleton: _Skeleton) -> Tree:
    return Tree(skeleton.model)


def angular_velocity_rows(a: Scalar, b: Scalar) -> tuple[Vector, Vector, Vector]:
    """E in ω = E·(ȧ, ḃ, ċ), in the parent's axes, for turns a, b and c about x, the new y and the new z."""
    return (
        Vector(1.0, 0.0, sin(b)),
        Vector(0.0, cos(a), -sin(a) * cos(b)),
        Vector(0.0, sin(a), cos(a) * cos(b)),
    )


def direction(axis: Axis) -> Vector:
    return Vector(*axis.axis) * (1 / math.hypot(*axis.axis))
