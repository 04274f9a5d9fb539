"""Forward kinematics: how any two bodies lie and move against each other at one pose, in SI units.

It is the only one. Given traced coordinates it is compiled, and given arrays it places many poses at once.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.spatial import Twist
from maegeri.mechanics.vectors import ORIGIN, Placement, Vector

Slopes = dict[int, Scalar]
"""A quantity's derivative by each free coordinate on which it depends."""


class Pose:
    """A tree at the free coordinates `q`. Bodies go by their names, and links by their numbers."""

    def __init__(self, tree: Tree, q: Sequence[Scalar]) -> None:
        self.tree = tree
        self.q = q
        self.local = [link.placement(q) for link in tree.links]
        self._placements: dict[tuple[int, int], Placement] = {}
        self._twists: dict[tuple[int, int], dict[int, Twist]] = {}

    @staticmethod
    def default(tree: Tree) -> "Pose":
        """With every coordinate at the model's default."""
        return Pose(tree, tree.pose({}))

    def body(self, name: str) -> Placement:
        """A body's frame in the ground's."""
        return self.placement(GROUND_LINK, self.tree.link_of_body[name])

    def point(self, body: str, location: Iterable[Scalar]) -> Vector:
        """A point of a body, in the ground's frame."""
        return self.body(body).locate(Vector(*location))

    def markers(self) -> dict[str, Vector]:
        """Each of the model's markers, in the ground's frame."""
        return {marker.name: self.point(marker.body, marker.location) for marker in self.tree.model.markers}

    def point_slopes(self, body: str, point: Vector, direction: Vector) -> Slopes:
        """Of how far a `point` of the body lies along `direction`. Both are in the ground's frame."""
        twists = self.twists(GROUND_LINK, self.tree.link_of_body[body])
        return {index: twist.at(point).dot(direction) for index, twist in twists.items()}

    @cached_property
    def freedoms(self) -> dict[int, tuple[int, Twist]]:
        """For each moving link: its free coordinate, and its velocity per unit of that coordinate's speed."""
        return {
            number: (link.index, Twist(link.turn, link.slide) * link.displacement.slope(self.q, link.index))
            for number, link in enumerate(self.tree.links)
            if link.displacement and link.index is not None
        }

    def freedom_in(self, frame: int, link: int) -> Twist:
        """The velocity that one of the `freedoms` gives its link, in the frame of a link that carries it."""
        _, freedom = self.freedoms[link]
        # A link's own move leaves its axis as it was, and the frame before it is simpler.
        return freedom.in_parent(self.placement(frame, self.tree.links[link].parent))

    def ancestor(self, a: int, b: int) -> int:
        """The last link that carries both. In its frame, no joint nearer to the ground plays a part."""
        while a != b:
            a, b = min(a, b), self.tree.links[max(a, b)].parent
        return a

    def placement(self, frame: int, link: int) -> Placement:
        """The frame of `link` in that of `frame`."""
        if frame == link:
            return ORIGIN
        if (frame, link) not in self._placements:
            base = self.ancestor(frame, link)
            if base == frame:
                self._place_chain(frame, link)
            else:
                back_to_base = self.placement(base, frame).inverse()
                self._placements[frame, link] = back_to_base @ self.placement(base, link)
        return self._placements[frame, link]

    def twists(self, a: int, b: int) -> dict[int, Twist]:
        """The velocity of b against a per unit of each free coordinate's speed, in their ancestor's frame."""
        if (a, b) not in self._twists:
            base = self.ancestor(a, b)
            twists: dict[int, Twist] = {}
            for end, sign in ((a, -1.0), (b, 1.0)):
                for link in self._chain(base, end):
                    if link in self.freedoms:
                        index, _ = self.freedoms[link]
                        twists[index] = twists.get(index, Twist()) + self.freedom_in(base, link) * sign
            self._twists[a, b] = twists
        return self._twists[a, b]

    def _place_chain(self, base: int, end: int) -> None:
        placed = ORIGIN
        for link in self._chain(base, end):
            if (base, link) not in self._placements:
                self._placements[base, link] = placed @ self.local[link]
            placed = self._placements[base, link]

    def _chain(self, base: int, end: int) -> list[int]:
        """The links that lead outwards from `base`, up to and including `end`."""
        chain = []
        while end != base:
            chain.append(end)
            end = self.tree.links[end].parent
        return chain[::-1]


def add_slopes(total: Slopes, part: Slopes, weight: Scalar = 1.0) -> None:
    for index, slope in part.items():
        total[index] = total.get(index, 0.0) + weight * slope


def rate_of(slopes: Slopes, speeds: Sequence[Scalar]) -> Scalar:
    return sum(slope * speeds[index] for index, slope in slopes.items())
