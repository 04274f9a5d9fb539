"""One frame's cost, traced, with its exact gradient and its Gauss-Newton matrix.

    cost = Σ wᵢ·|model markerᵢ − measured markerᵢ|² + Σ pullⱼ·(qⱼ − targetⱼ)²

As in OpenSim, the weights w of the markers that are present add up to 1. The matrix JᵀWJ is the mass
matrix of a skeleton that carries a mass wᵢ at each marker, so the Jacobian is never written out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Inertia, Wrench
from maegeri.mechanics.vectors import IDENTITY, Vector, outer
from maegeri.model.skeleton import Marker


@dataclass(frozen=True)
class Frame:
    """A lane's data, in the order of its input."""

    pulls: Sequence[Scalar]
    pulled_to: Sequence[Scalar]
    weights: Sequence[Scalar]
    positions: Sequence[Vector]


class Cost:
    """At the pose `q`. The gradient and the matrix are those of half the cost."""

    def __init__(self, tree: Tree, markers: list[Marker], frame: Frame, q: Sequence[Scalar]) -> None:
        self._pose, self._frame = Pose(tree, q), frame
        self._points = [(tree.link_of_body[marker.body], Vector(*marker.location)) for marker in markers]
        self.placed = [self._pose.placement(-1, link).locate(point) for link, point in self._points]
        self._misses = [
            placed - measured for placed, measured in zip(self.placed, frame.positions, strict=True)
        ]
        self._offsets = [value - target for value, target in zip(q, frame.pulled_to, strict=True)]
        self.value: Scalar = sum(
            w * miss.dot(miss) for w, miss in zip(frame.weights, self._misses, strict=True)
        )
        self.value += sum(
            pull * offset * offset for pull, offset in zip(frame.pulls, self._offsets, strict=True)
        )

    @cached_property
    def gradient(self) -> list[Scalar]:
        """The moments of springs from the measured markers to the model's."""
        pose, links = self._pose, self._pose.tree.links
        wrenches = dict.fromkeys(range(-1, len(links)), Wrench())
        for (link, _), placed, miss, w in zip(
            self._points, self.placed, self._misses, self._frame.weights, strict=True
        ):
            wrenches[link] += Wrench(placed.cross(force := miss * w), force)
        moments = [pull * offset for pull, offset in zip(self._frame.pulls, self._offsets, strict=True)]
        for number in reversed(range(len(links))):
            if number in pose.freedoms:
                index, freedom = pose.freedoms[number]
                moments[index] += freedom.in_parent(pose.placement(-1, links[number].parent)).power(
                    wrenches[number]
                )
            wrenches[links[number].parent] += wrenches[number]
        return moments

    def matrix(self, diagonal: Sequence[Scalar], pulled: bool = True) -> list[list[Scalar]]:
        """With the pulls and `diagonal` added."""
        inertias = [Inertia.of(None) for _ in self._pose.tree.links]
        for (link, point), w in zip(self._points, self._frame.weights, strict=True):
            if link >= 0:
                inertias[link] += Inertia(
                    w, point * w, (IDENTITY * point.dot(point) - outer(point, point)) * w
                )
        matrix = Dynamics(self._pose, inertias).mass_matrix()
        for j, (pull, added) in enumerate(zip(self._frame.pulls, diagonal, strict=True)):
            matrix[j][j] = matrix[j][j] + pull * pulled + added
        return matrix
