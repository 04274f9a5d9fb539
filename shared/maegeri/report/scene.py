"""The moving figure: bones, muscles and targets as points in space, frame by frame."""

from typing import Any

import numpy as np

from maegeri.compiler.functions import where
from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.model.model import Model, Muscle
from maegeri.model.paths import PointPath
from maegeri.model.skeleton import GROUND
from maegeri.physics.disturbances import Disturbances, floor_contacts
from maegeri.physics.kinematics import Tree
from maegeri.physics.paths import measure_path
from maegeri.physics.paths.route import Route
from maegeri.physics.pose import Pose
from maegeri.physics.vectors import Vector
from maegeri.problem.task import Task
from maegeri.problem.terms.aimed import Aimed
from maegeri.problem.terms.strike import Strike

_MOST_FRAMES, _MOST_MUSCLE_FRAMES = 251, 8000
_LEAST_RATE = 50  # frames a second
_METRES_PER_WEIGHT = 0.6  # of the arrow of a force
_MOST_MARKER_FRAMES = 600
_REACH_RADIUS = 0.015  # metres at which a target without a size is drawn


def scene(task: Task, motion: Motion, measures: dict[str, float]) -> dict[str, Any]:
    """Plain data for `figure.js`. A `line` is a list of points (frames, 3), in metres."""
    count = min(
        max(_MOST_FRAMES, round(_LEAST_RATE * motion["time"][-1]) + 1),
        len(motion["time"]),
        max(20, _MOST_MUSCLE_FRAMES // max(len(task.model.muscles), 1)),
    )
    rows = np.linspace(0, len(motion["time"]) - 1, count).round().astype(int)
    figure = _Figure(Tree(task.model), {name: motion[name][rows] for name in motion.coordinates})
    aims = [term for term in task.objective if isinstance(term, Aimed)]
    contacts = [time for name, time in measures.items() if name.startswith("contact_time")]
    return {
        "times": motion["time"][rows].tolist(),
        "moment": min(contacts, default=float(motion["time"][-1])),
        "bones": [_rounded(line) for line in figure.bones()],
        "muscles": [
            {
                "name": muscle.name,
                "line": _rounded(line),
                "activation": _rounded(motion[f"{muscle.name}/activation"][rows]),
            }
            for place, muscle in enumerate(task.model.muscles)
            if (line := figure.muscle_line(muscle, place))
        ],
        "markers": [],
        **_surroundings(task, motion, rows, figure),
        "targets": [
            {
                "centre": term.target,
                "radius": term.radius if isinstance(term, Strike) else _REACH_RADIUS,
                "trail": _rounded(figure.point(*term.place(task.model))),
            }
            for term in aims
        ],
    }


def marker_scene(model: Model, motion: Motion, names: list[str], measured: Array) -> dict[str, Any]:
    """The same for inverse kinematics. `measured` is (frames, markers, 3), and a gap becomes null."""
    rows = np.linspace(0, len(measured) - 1, min(_MOST_MARKER_FRAMES, len(measured))).round().astype(int)
    figure = _Figure(Tree(model), {name: motion[name][rows] for name in motion.coordinates})
    markers = [
        {
            "name": name,
            "placed": _rounded(np.column_stack([motion[f"marker/{name}/{axis}"][rows] for axis in "xyz"])),
            "measured": [None if np.isnan(point[0]) else _rounded(point) for point in measured[rows, place]],
        }
        for place, name in enumerate(names)
    ]
    times, bones = motion["time"][rows].tolist(), [_rounded(line) for line in figure.bones()]
    return {
        "times": times,
        "moment": times[0],
        "bones": bones,
        "muscles": [],
        "targets": [],
        "markers": markers,
    }


def _surroundings(task: Task, motion: Motion, rows: np.ndarray, figure: "_Figure") -> dict[str, Any]:
    """The floor, the forces from it and from pushes, and the point for the camera to follow."""
    model, disturbances = task.model, task.disturbances or Disturbances()
    weight = sum(body.mass for body in model.bodies) * (float(np.linalg.norm(model.gravity)) or 9.81)

    def vectors(channel: str) -> Array:
        return np.column_stack([motion[f"{channel}/{axis}"][rows] for axis in "xyz"])

    def arrow(start: Array, channel: str, size: float) -> list[Any]:
        return [_rounded(start), _rounded(start + vectors(channel) * (size * _METRES_PER_WEIGHT / weight))]

    on_floor = [c for c in disturbances.with_floor(model).contacts if c.name in floor_contacts(model)]
    lowest = {
        c.name: figure.point(c.body, c.location) - c.radius * _unit(np.array([c.against.normal]))
        for c in on_floor
    }
    centres = {body.name: body.center_of_mass for body in model.bodies}
    pushed = {
        push.body: figure.point(push.body, push.point or centres[push.body]) for push in disturbances.pushes
    }
    forces = [arrow(start, f"contact/{name}/force", 1) for name, start in lowest.items()]
    forces += [arrow(start, f"push/{name}/force", 4) for name, start in pushed.items()]
    if not on_floor:
        return {"forces": forces}
    floor = {"point": on_floor[0].against.location, "normal": on_floor[0].against.normal}
    return {"forces": forces, "floor": floor, "follow": _rounded(vectors("com"))}


class _Figure:
    def __init__(self, tree: Tree, coordinates: dict[str, Array]) -> None:
        self._tree, self._model = tree, tree.model
        self._q = [coordinates[c.name] * tree.si_factors[c.name] for c in tree.free]
        self._pose, self._at_rest = Pose(tree, self._q), Pose(tree, tree.pose({}))
        self._placed = tree.body_placements(self._q)
        self._bodies = {body.name: body for body in tree.model.bodies_from_root()}

    def point(self, body: str, location: tuple[float, float, float]) -> Array:
        return self._per_frame(self._placed[body].locate(Vector(*location)))

    def bones(self) -> list[list[Array]]:
        return [[self._joint(name), end] for name in self._bodies for end in self._ends(name)]

    def muscle_line(self, muscle: Muscle, place: int) -> list[Array]:
        if not isinstance(muscle.path, PointPath):
            return self._schematic_line(muscle, place)
        # In each frame, the nodes in the order in which the path visits them; any left over join the last.
        route, frames = Route(self._pose, muscle.path), np.arange(len(self._q[0]))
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

    def _schematic_line(self, muscle: Muscle, place: int) -> list[Array]:
        """For a path that is a formula, and has no geometry.

        It passes each joint that the muscle turns, on the side that it pulls from and at a distance
        that grows with its moment arm. Muscles attach at different heights, to be told apart.
        """
        slopes, along = measure_path(self._at_rest, muscle.path)[1], 0.3 + 0.13 * (place % 4)
        line: list[Array] = []
        for name, body in self._bodies.items():
            turning = [
                (axis, self._tree.coordinates[axis.coordinate].index)
                for axis in body.joint.rotations
                if axis.coordinate
            ]
            arms = [Vector(*axis.axis) * -slopes[index] for axis, index in turning if index in slopes]
            if not arms:
                continue
            arm = self._per_frame(self._placed[name].rotation.times(sum(arms[1:], arms[0])))
            joint, below = self._joint(name), self._ends(name)[0] - self._joint(name)
            above = self._into(name)
            before, after = np.cross(arm, _unit(above)), np.cross(arm, _unit(below))
            beside = _unit(before + after) * (np.linalg.norm(arm, axis=1, keepdims=True) + 0.012)
            line = line[:-1] or [joint - 1.3 * along * above + 0.45 * before]
            line += [joint + beside, joint + (0.8 - along) * below + 0.3 * after]
        return line

    def _joint(self, body: str) -> Array:
        return self.point(body, self._bodies[body].joint.location_in_child)

    def _ends(self, name: str) -> list[Array]:
        """Where a body's bones lead: to its children, else its markers, else through its centre of mass."""
        children = [self._joint(child) for child, body in self._bodies.items() if body.parent == name]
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
        return np.column_stack([np.full(len(self._q[0]), value) for value in vector])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))


def _rounded(values: Any) -> Any:
    return np.round(np.nan_to_num(values), 4).tolist()
