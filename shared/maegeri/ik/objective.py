"""One frame's cost, traced, with its exact gradient and its Gauss-Newton matrix.

    cost = Σ wᵢ·|model markerᵢ − measured markerᵢ|² + Σ pullⱼ·(qⱼ − targetⱼ)² + closing·Σ gapₖ²

It is in m². As in OpenSim, the weights w of the markers that are present add up to 1. The gaps are those of
closed loops. J is the Jacobian of the model's markers by the free coordinates q. It is never written out,
since mechanics gives both products that are needed:

- JᵀW·errors are the generalised forces of springs, of stiffness wᵢ, that are stretched by the errors.
- JᵀWJ is the mass matrix of a skeleton that carries a mass wᵢ at each marker.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.constraints import Gap, flat
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Inertia, Wrench
from maegeri.mechanics.vectors import IDENTITY, Vector, outer
from maegeri.model.skeleton import Marker


@dataclass(frozen=True)
class FrameTargets:
    """What the pose should fit in one frame."""

    pulls: Sequence[Scalar]  # for each free coordinate, the weight that draws it to its target
    pulled_to: Sequence[Scalar]  # those targets, in radians or metres
    weights: Sequence[Scalar]  # for each marker; 0 if it is missing
    positions: Sequence[Vector]  # the measured markers in the ground's frame, in metres
    closing: Scalar = 0.0  # the weight of the loops' gaps


@dataclass(frozen=True)
class Cost:
    """A frame's cost at one pose. `gradient` and `matrix` are those of half the cost."""

    value: Scalar
    pose: Pose
    markers: Sequence[Marker]
    frame: FrameTargets
    placed: Sequence[Vector]  # the model's markers in the ground's frame
    errors: Sequence[Vector]  # model less measured
    offsets: Sequence[Scalar]  # each coordinate less its target
    gaps: Sequence[Gap]

    @cached_property
    def gradient(self) -> list[Scalar]:
        """(free,): JᵀW·errors + pulls·offsets, and the same for the gaps."""
        pose = self.pose
        links = pose.tree.links
        wrenches = self._spring_wrenches()
        gradient = [pull * offset for pull, offset in zip(self.frame.pulls, self.offsets, strict=True)]
        # From the leaves inwards, so that each joint bears the springs of all the links beyond it.
        for link in reversed(range(len(links))):
            if link in pose.freedoms:
                coordinate, _ = pose.freedoms[link]
                gradient[coordinate] += pose.freedom_in(GROUND_LINK, link).power(wrenches[link])
            wrenches[links[link].parent] += wrenches[link]
        for gap in self.gaps:
            for j, slope in gap.line.slopes.items():
                gradient[j] += self.frame.closing * gap.size * slope
        return gradient

    def matrix(self, damping: Sequence[Scalar], *, with_pulls: bool = True) -> list[list[Scalar]]:
        """(free, free): JᵀWJ + diag(pulls) + diag(damping), and the same for the gaps."""
        matrix = Dynamics(self.pose, self._marker_inertias()).mass_matrix()
        for j, (pull, added) in enumerate(zip(self.frame.pulls, damping, strict=True)):
            if with_pulls:
                matrix[j][j] = matrix[j][j] + pull
            matrix[j][j] = matrix[j][j] + added
        for gap in self.gaps:
            for (i, slope), (j, other) in itertools.product(gap.line.slopes.items(), repeat=2):
                matrix[i][j] = matrix[i][j] + self.frame.closing * slope * other
        return matrix

    def _spring_wrenches(self) -> dict[int, Wrench]:
        """For each link, the sum of its markers' forces wᵢ·errorᵢ, about the ground's origin."""
        tree = self.pose.tree
        wrenches = dict.fromkeys([GROUND_LINK, *range(len(tree.links))], Wrench())
        springs = zip(self.markers, self.placed, self.errors, self.frame.weights, strict=True)
        for marker, point, error, weight in springs:
            force = error * weight
            wrenches[tree.link_of_body[marker.body]] += Wrench(point.cross(force), force)
        return wrenches

    def _marker_inertias(self) -> list[Inertia]:
        """For each link, in its own frame, the inertia of a point mass wᵢ at each of its markers."""
        tree = self.pose.tree
        inertias = [Inertia.of(None) for _ in tree.links]
        for marker, weight in zip(self.markers, self.frame.weights, strict=True):
            link = tree.link_of_body[marker.body]
            if link != GROUND_LINK:
                inertias[link] += _point_mass(weight, Vector(*marker.location))
        return inertias


def frame_cost(tree: Tree, markers: Sequence[Marker], frame: FrameTargets, q: Sequence[Scalar]) -> Cost:
    """At the free coordinates `q`, in radians and metres."""
    pose = Pose(tree, q)
    placed = [pose.point(marker.body, marker.location) for marker in markers]
    errors = [point - measured for point, measured in zip(placed, frame.positions, strict=True)]
    offsets = [value - target for value, target in zip(q, frame.pulled_to, strict=True)]
    of_markers = sum(weight * error.dot(error) for weight, error in zip(frame.weights, errors, strict=True))
    of_pulls = sum(pull * offset * offset for pull, offset in zip(frame.pulls, offsets, strict=True))
    gaps = flat(gaps_at(pose))
    of_loops = frame.closing * sum(gap.size * gap.size for gap in gaps)
    return Cost(of_markers + of_pulls + of_loops, pose, markers, frame, placed, errors, offsets, gaps)


def _point_mass(mass: Scalar, point: Vector) -> Inertia:
    return Inertia(mass, point * mass, (IDENTITY * point.dot(point) - outer(point, point)) * mass)
