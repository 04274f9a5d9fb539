"""Lines for a model's bones and muscles in many poses."""

import numpy as np

from maegeri.compiler.functions import where
from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.paths.route import Route
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.model.constraints import Constraint, DistanceConstraint
from maegeri.model.elements import AlongPath, BetweenPoints
from maegeri.model.parts import Muscle
from maegeri.model.paths import PointPath
from maegeri.model.skeleton import GROUND


class StickFigure:
    """A point is an array (frames, 3), and a line is a list of points."""

    def __init__(self, tree: Tree, coordinates: dict[str, Array], frames: int) -> None:
        self._frames = frames
        self.tree = tree
        self._model = tree.model
        self._q = [coordinates[c.name] * tree.si_factors[c.name] for c in tree.free]
        self._pose, self._at_rest = Pose(tree, self._q), Pose.default(tree)
        self._bodies = {body.name: body for body in tree.model.bodies_from_root()}

    def point(self, body: str, location: tuple[float, float, float]) -> Array:
        return self._per_frame(self._pose.point(body, location))

    def body_frames(self) -> dict[str, Array]:
        """Each body's rotation beside its origin, (frames, 3, 4). The ground is among them."""
        frames = {}
        for name in (GROUND, *self._bodies):
            placement = self._pose.body(name)
            rotation = np.stack([self._per_frame(row) for row in placement.rotation], axis=1)
            frames[name] = np.dstack([rotation, self._per_frame(placement.origin)])
        return frames

    def bones(self) -> list[list[Array]]:
        bones = [[self._joint(name), end] for name in self._bodies for end in self._ends(name)]
        return bones + self.rods()

    def rods(self) -> list[list[Array]]:
        constraints = self._model.constraints
        return [self.between(part) for part in constraints if isinstance(part, DistanceConstraint)]

    def between(self, part: BetweenPoints | Constraint) -> list[Array]:
        return [self.point(end.body, end.location) for end in (part.first, part.second)]

    def muscle_line(self, muscle: Muscle | AlongPath, place: int) -> list[Array]:
        if not isinstance(muscle.path, PointPath):
            return self._schematic_line(muscle, place)
        # In each frame, the nodes in the order in which the path visits them; any left over join the last.
        route, frames = Route(self._pose, muscle.path), np.arange(self._frames)
        spots = [spot for node in route.nodes.values() for spot in (node.entry, node.exit)]
        points = np.array(
            [self._per_frame(self._pose.placement(-1, s.link).locate(s.location)) for s in spots]
        )
        last = len(muscle.path.points)
        ranks = [
            np.full(len(frames), where(node.active > 0, node.gap + 0.5 * (number >= last), np.inf))
            for number, node in route.nodes.items()
            for _ in range(2)
        ]
        order = np.argsort(ranks, axis=0, kind="stable")
        order = order[np.minimum(np.arange(len(spots))[:, None], np.isfinite(ranks).sum(axis=0) - 1), frames]
        line = points[order, frames]
        return [point for k, point in enumerate(line) if k == 0 or (point != line[k - 1]).any()]

    def _schematic_line(self, muscle: Muscle | AlongPath, place: int) -> list[Array]:
        """For a path that is a formula, and has no geometry.

        It passes each joint that the muscle turns, on the side that it pulls from and at a distance
        that grows with its moment arm. Muscles attach at different heights, to be told apart.
        """
        slopes = measure_path(self._at_rest, muscle.path).slopes
        along = 0.3 + 0.13 * (place % 4)
        line: list[Array] = []
        for name, body in self._bodies.items():
            turning = [
                (axis, index) for axis in body.joint.rotations for index in self.tree.movers_of(axis.inputs)
            ]
            arms = [Vector(*axis.axis) * -slopes[index] for axis, index in turning if index in slopes]
            if not arms:
                continue
            arm = self._per_frame(self._pose.body(name).rotation.times(sum(arms[1:], arms[0])))
            joint, below = self._joint(name), self._ends(name)[0] - self._joint(name)
            above = self._into(name)
            before, after = np.cross(arm, unit(above)), np.cross(arm, unit(below))
            beside = unit(before + after) * (np.linalg.norm(arm, axis=1, keepdims=True) + 0.012)
            line = line[:-1] or [joint - 1.3 * along * above + 0.45 * before]
            line += [joint + beside, joint + (0.8 - along) * below + 0.3 * after]
        return line

    def _joint(self, body: str) -> Array:
        return self.point(body, self._bodies[body].joint.location_in_child)

    def _ends(self, name: str) -> list[Array]:
        """Where a body's bones lead: to its children and loops, else its markers, else past its centre."""
        children = [self._joint(child) for child, body in self._bodies.items() if body.parent == name]
        ends = [end for loop in self._model.constraints for end in (loop.first, loop.second)]
        children += [self.point(name, end.location) for end in ends if end.body == name]
        tips = self._model.markers or self._model.contacts
        markers = [self.point(name, tip.location) for tip in tips if tip.body == name]
        return (
            children
            or markers
            or [2 * self.point(name, self._bodies[name].center_of_mass) - self._joint(name)]
        )

    def _into(self, name: str) -> Array:
        """The bone that leads to a body's joint. The ground has none, so a stub from above stands in."""
        if (parent := self._bodies[name].parent) != GROUND:
            return self._joint(name) - self._joint(parent)
        return self._per_frame(
            Vector(y=-0.4 * float(np.linalg.norm(self._ends(name)[0][0] - self._joint(name)[0])))
        )

    def _per_frame(self, vector: Vector) -> Array:
        return np.column_stack([np.full(self._frames, value) for value in vector])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))
