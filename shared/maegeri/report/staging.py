"""Scenes of a simulated motion, of a fit to markers, and of a model that stands still."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree, bare_tree
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.elements import AlongPath, PointFormula, PointSpring
from maegeri.model.model import Model
from maegeri.model.paths import PointPath
from maegeri.model.values import Point
from maegeri.report.bodies import BodyShapes
from maegeri.report.scene import (
    Position,
    Scene,
    SceneFloor,
    SceneMarker,
    SceneMuscle,
    SceneTarget,
    Track,
    rounded,
)
from maegeri.report.stick_figure import StickFigure, unit
from maegeri.simulation.disturbances import Disturbances

METRES_PER_WEIGHT = 0.6  # of the arrow of a force
_PUSH_ENLARGEMENT = 4  # a push is small beside a ground force
_USUAL_FRAMES = 251
_LEAST_RATE = 25  # frames a second, between which the viewer interpolates
_MOST_FRAMES = 7501
_MOST_MUSCLE_POINTS = 250_000  # in all frames
_USUAL_MUSCLE_POINTS = _MOST_MUSCLE_POINTS // 4  # what a short motion may spend on extra frames
_POINTS_OF_A_FORMULA = 4  # about so many are drawn for a path that has no geometry
_MOST_MARKER_FRAMES = 1500
_STRESS = 1.8e6  # N/m² in a drawn muscle's belly, which is thinner than a real one, to be told apart
_CORD_RADIUS = 0.004  # m, of a ligament or spring, and of the weakest muscle
_THICKEST = 0.03  # m
_WITHOUT_MUSCLES = "The muscles are not drawn, since the movement is too long for so many."


class Target(NamedTuple):
    """A sphere in the ground's frame, and the point of a body that aims at it."""

    centre: Point
    radius: float
    body: str
    location: Point


def simulated_scene(
    model: Model,
    disturbances: Disturbances,
    motion: Motion,
    targets: Sequence[Target],
    moment: float,
    frames: int | None = None,
) -> Scene:
    """It opens at the time `moment`."""
    rows = rows_shown(model, motion, frames)
    figure = _figure(Tree(model), motion, rows)
    has_room = len(rows) * _path_points(model) <= _MOST_MUSCLE_POINTS
    scene = replace(
        _skeleton(figure, motion["time"][rows], moment),
        muscles=list(_muscles(model, motion, rows, figure)) if has_room else [],
        targets=[_aimed_at(target, figure) for target in targets],
        floor=_floor(disturbances.with_floor(model)),
        note="" if has_room else _WITHOUT_MUSCLES,
    )
    is_simulated = any(name.startswith("joint/") and name.endswith("/force/y") for name in motion)
    return (
        replace(scene, forces=_forces(model, disturbances, motion, rows, figure)) if is_simulated else scene
    )


def still_scene(model: Model, values: Mapping[str, float], targets: Sequence[Target] = ()) -> Scene:
    """With its markers. A coordinate that has no value (degrees or metres) is at its default."""
    coordinates = {c.name: np.array([values.get(c.name, c.default)]) for c in model.coordinates}
    motion = Motion.of(model, {"time": np.zeros(1), **coordinates})
    figure = StickFigure(Tree(model), coordinates, frames=1)
    markers = [SceneMarker(m.name, rounded(figure.point(m.body, m.location)), []) for m in model.markers]
    return replace(simulated_scene(model, Disturbances(), motion, targets, moment=0), markers=markers)


def marker_scene(model: Model, motion: Motion, names: list[str], measured: Array) -> Scene:
    """Of a fit to the markers with these `names`. `measured` is (frames, markers, 3), with NaN in a gap."""
    rows = _evenly(len(measured), _MOST_MARKER_FRAMES)
    times = motion["time"][rows]
    markers = [
        SceneMarker(name, rounded(_vectors(motion, f"marker/{name}", rows)), with_gaps(measured[rows, place]))
        for place, name in enumerate(names)
    ]
    return replace(_skeleton(_figure(bare_tree(model), motion, rows), times, times[0]), markers=markers)


def rows_shown(model: Model, motion: Motion, frames: int | None = None) -> np.ndarray:
    """Those of a motion that its scene has. A short one has more, as far as its muscles leave room."""
    times = motion["time"]
    needed = min(_MOST_FRAMES, round(_LEAST_RATE * (times[-1] - times[0])) + 1)
    affordable = _USUAL_MUSCLE_POINTS // max(1, _path_points(model))
    return _evenly(len(times), frames or max(needed, min(_USUAL_FRAMES, affordable), 2))


def with_gaps(points: Array) -> list[Position | None]:
    """(frames, 3), with None for a point that is missing."""
    is_missing = np.isnan(points[:, 0]).tolist()
    return [None if missing else point for point, missing in zip(rounded(points), is_missing, strict=True)]


def _evenly(rows: int, most: int) -> np.ndarray:
    return np.asarray(np.linspace(0, rows - 1, min(most, rows)).round().astype(int))


def _path_points(model: Model) -> int:
    paths = model.paths.values()
    return sum(len(path.points) if isinstance(path, PointPath) else _POINTS_OF_A_FORMULA for path in paths)


def _figure(tree: Tree, motion: Motion, rows: np.ndarray) -> StickFigure:
    return StickFigure(tree, {name: motion[name][rows] for name in motion.coordinates}, len(rows))


def _skeleton(figure: StickFigure, times: Array, moment: float) -> Scene:
    """A body that is free to travel is followed at its root."""
    model = figure.tree.model
    root = model.bodies_from_root()[0].name
    return Scene(
        times=times.tolist(),
        moment=float(moment),
        bodies=BodyShapes(figure.tree).placed(figure.body_frames()),
        bones=[rounded(line) for line in figure.bones()],
        rods=[rounded(line) for line in figure.rods()],
        follow=rounded(figure.point(root, (0, 0, 0))) if model.floating_coordinates() else None,
    )


def _aimed_at(target: Target, figure: StickFigure) -> SceneTarget:
    return SceneTarget(
        list(target.centre), target.radius, rounded(figure.point(target.body, target.location))
    )


def _muscles(model: Model, motion: Motion, rows: np.ndarray, figure: StickFigure) -> Iterator[SceneMuscle]:
    at_rest = np.zeros(len(motion["time"]))  # for a motion that was measured
    for place, muscle in enumerate(model.muscles):
        if line := figure.muscle_line(muscle, place):
            activation = motion.get(f"{muscle.name}/activation", at_rest)[rows]
            radius = np.clip(math.sqrt(muscle.max_force / (math.pi * _STRESS)), _CORD_RADIUS, _THICKEST)
            yield SceneMuscle(muscle.name, rounded(line), rounded(activation), rounded(radius))
    for place, part in enumerate(model.forces):
        if isinstance(part, AlongPath | PointSpring | PointFormula):
            line = figure.muscle_line(part, place) if isinstance(part, AlongPath) else figure.between(part)
            force = np.abs(motion.get(f"{part.name}/force", at_rest))
            share = force[rows] / (force.max() or 1.0)
            if line:
                yield SceneMuscle(part.name, rounded(line), rounded(share), _CORD_RADIUS)


def _floor(model: Model) -> SceneFloor | None:
    planes = [contact.against for contact in model.contacts if contact.name in floor_contacts(model)]
    return SceneFloor(list(planes[0].location), list(planes[0].normal)) if planes else None


def _forces(
    model: Model, disturbances: Disturbances, motion: Motion, rows: np.ndarray, figure: StickFigure
) -> list[list[Track]]:
    """Of the floor on each contact sphere, and of the pushes."""
    weight = sum(body.mass for body in model.bodies) * float(np.linalg.norm(model.gravity)) or 1.0

    def arrow(tail: Array, channel: str, size: float) -> list[Track]:
        tip = tail + _vectors(motion, channel, rows) * (size * METRES_PER_WEIGHT / weight)
        return [rounded(tail), rounded(tip)]

    on_floor = [c for c in disturbances.with_floor(model).contacts if c.name in floor_contacts(model)]
    lowest = {
        c.name: figure.point(c.body, c.location) - c.radius * unit(np.array([c.against.normal]))
        for c in on_floor
    }
    centres = {body.name: body.center_of_mass for body in model.bodies}
    pushed = {
        push.body: figure.point(push.body, push.point or centres[push.body]) for push in disturbances.pushes
    }
    forces = [arrow(tail, f"contact/{name}/force", 1) for name, tail in lowest.items()]
    return forces + [arrow(tail, f"push/{name}/force", _PUSH_ENLARGEMENT) for name, tail in pushed.items()]


def _vectors(motion: Motion, channel: str, rows: np.ndarray) -> Array:
    return np.column_stack([motion[f"{channel}/{axis}"][rows] for axis in "xyz"])
