"""How any two bodies lie and move against each other at one pose, in SI units."""

from collections.abc import Sequence
from functools import cached_property

from maegeri.compiler.trace import Scalar
from maegeri.physics.kinematics import Tree
from maegeri.physics.spatial import Twist
from maegeri.physics.vectors import ORIGIN, Placement

Slopes = dict[int, Scalar]
"""A quantity's derivative by each free coordinate on which it depends."""


class Pose:
    """A tree at the coordinates `q`. Links are named by their numbers, and the ground by −1."""

    def __init__(self, tree: Tree, q: Sequence[Scalar]) -> None:
        self.tree, self.q = tree, q
        self.local = [link.placement(q) for link in tree.links]
        self._placements: dict[tuple[int, int], Placement] = {}
        self._twists: dict[tuple[int, int], dict[int, Twist]] = {}

    @cached_property
    def freedoms(self) -> dict[int, tuple[int, Twist]]:
        """For each moving link: its free coordinate, and its velocity per unit of that coordinate's speed."""
        return {
            number: (link.displacement.index, Twist(link.turn, link.slide) * link.displacement.slope(self.q))
            for number, link in enumerate(self.tree.links)
            if link.displacement and link.displacement.index is not None
        }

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
            if (base := self.ancestor(frame, link)) != frame:
                self._placements[frame, link] = self.placement(base, frame).inverse() @ self.placement(
                    base, link
                )
            else:
                placed = ORIGIN
                for number in self._chain(frame, link):
                    if (frame, number) not in self._placements:
                        self._placements[frame, number] = placed @ self.local[number]
                    placed = self._placements[frame, number]
        return self._placements[frame, link]

    def twists(self, a: int, b: int) -> dict[int, Twist]:
        """The velocity of b against a per unit of each free coordinate's speed, in their ancestor's frame."""
        if (a, b) not in self._twists:
            base, twists = self.ancestor(a, b), self._twists.setdefault((a, b), {})
            for end, sign in ((a, -1.0), (b, 1.0)):
                for number in self._chain(base, end):
                    if number in self.freedoms:
                        index, freedom = self.freedoms[number]
                        # A link's own move leaves its axis as it was, and the frame before it is simpler.
                        before = self.placement(base, self.tree.links[number].parent)
                        twists[index] = twists.get(index, Twist()) + freedom.in_parent(before) * sign
        return self._twists[a, b]

    def _chain(self, base: int, end: int) -> list[int]:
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
