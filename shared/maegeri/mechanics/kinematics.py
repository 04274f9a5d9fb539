"""A skeleton as a tree of links, which a `Pose` places. All in SI units.

Each joint becomes a chain of links that move about or along one axis, so hinges, sliders, free
roots and joints with coupled axes are all the same to the dynamics. Locked and following
coordinates are substituted away: `q` always lists just the free ones, in `Tree.free` order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

from maegeri.compiler.functions import clamp, cos, sin
from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.curves import curve_function
from maegeri.mechanics.driven import Driven
from maegeri.mechanics.joints import joint_moves
from maegeri.mechanics.vectors import ORIGIN, ZERO, Placement, Vector, fixed_rotation, rotation
from maegeri.model.curves import Curve
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND, Body

GROUND_LINK = -1
_BARE = {"gravity", "coordinates", "bodies", "markers", "constraints"}


@dataclass(frozen=True)
class Link:
    """A frame that is fixed in its parent link's, or turns about or slides along one unit vector.

    It moves with just the free coordinate `index`. So a displacement of several has a link for each. The
    first is displaced by all of it, and the others stay where it is and only add their velocities.
    """

    parent: int  # a link's number, or GROUND_LINK
    fixed: Placement = ORIGIN
    turn: Vector = ZERO
    slide: Vector = ZERO
    displacement: Driven | None = None
    index: int | None = None
    body: Body | None = None

    @property
    def own_displacement(self) -> Driven | None:
        """None if it is fixed, or only adds a velocity."""
        is_repeat = self.displacement and self.index in self.displacement.indices[1:]
        return None if is_repeat else self.displacement

    def placement(self, q: Sequence[Scalar]) -> Placement:
        """This link's frame in its parent's."""
        if (displacement := self.own_displacement) is None:
            return self.fixed
        amount = displacement.value(q)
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

    def values_of(self, names: Sequence[str], q: Sequence[Scalar]) -> list[Scalar]:
        """Of any coordinates, free or not."""
        return [self.coordinates[name].value(q) for name in names]

    def force_slopes(self, name: str, q: Sequence[Scalar]) -> dict[int, Scalar]:
        """The speed along which a force on a coordinate works, per unit of each free coordinate's speed.

        That is the coordinate's own speed, but in a ball joint a component of the angular velocity.
        """
        if (ball := next((angles for angles in self.balls if name in angles), None)) is None:
            return self.coordinates[name].slopes(q)
        first, second, _ = self.values_of(ball, q)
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
            movers[number] = movers[link.parent] if link.index is None else movers[link.parent] | {link.index}
        return max(map(len, movers.values()))

    @cached_property
    def signature(self) -> str:
        """The same for trees with the same skeleton, loops and markers."""
        return self.model.model_dump_json(include=_BARE)

    def _add_coordinates(self) -> None:
        by_name = {coordinate.name: coordinate for coordinate in self.model.coordinates}
        # From the root outwards, so that the mass matrix factorises without fill-in.
        joints = [body.joint for body in self.model.bodies_from_root()]
        names = [name for joint in joints for name in joint.coordinates]
        ordered = [by_name[name] for name in dict.fromkeys([*names, *by_name])]
        self.free = [coordinate for coordinate in ordered if coordinate.free]
        self.coordinates = {c.name: Driven((index,), lambda x: x) for index, c in enumerate(self.free)}
        self.coordinates |= {
            c.name: Driven.constant(c.default * self.si_factors[c.name]) for c in ordered if c.locked
        }
        for coordinate in self.model.followers():
            if coordinate.follows:
                factor = self.si_factors[coordinate.name]
                self.coordinates[coordinate.name] = self.driven(coordinate.follows, factor)

    def driven(self, curve: Curve, output_factor: float, within_range: bool = False) -> Driven:
        """The curve in SI units; `output_factor` turns its values, as written, into those."""
        sources = [
            self._within_range(name) if within_range else self.coordinates[name] for name in curve.inputs
        ]
        return Driven.of(curve_function(curve, self.si_factors, output_factor), sources)

    def movers_of(self, names: Sequence[str]) -> list[int]:
        """The free coordinates that drive the named ones, directly or through couplings."""
        return [index for name in names for index in self.coordinates[name].indices]

    def _within_range(self, name: str) -> Driven:
        if not (ends := self._ranges[name]):
            return self.coordinates[name]
        low, high = (end * self.si_factors[name] for end in ends)
        return self.coordinates[name].then(partial(clamp, low=low, high=high))

    def _add_body(self, body: Body) -> None:
        joint = body.joint
        in_parent = Placement(
            fixed_rotation(joint.orientation),
            ZERO if all(equals(x, 0) for x in joint.location) else Vector(*joint.location),
        )
        in_child = Placement(fixed_rotation(joint.orientation_in_child), Vector(*joint.location_in_child))
        links = self.links
        links.append(Link(self.link_of_body[body.parent], fixed=in_parent))
        for turn, slide, displacement in joint_moves(joint, self.driven):
            for index in displacement.indices or [None]:
                links.append(
                    Link(len(links) - 1, turn=turn, slide=slide, displacement=displacement, index=index)
                )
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
