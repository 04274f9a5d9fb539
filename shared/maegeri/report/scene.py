"""The moving figure: bones, muscles and targets as points in space, frame by frame."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.elements import AlongPath, PointFormula, PointSpring
from maegeri.model.model import Model
from maegeri.model.values import Point
from maegeri.report.stick_figure import StickFigure, unit
from maegeri.simulation.disturbances import Disturbances

_MOST_FRAMES, _MOST_MUSCLE_FRAMES = 251, 8000
_LEAST_RATE = 50  # frames a second
METRES_PER_WEIGHT = 0.6  # of the arrow of a force
_MOST_MARKER_FRAMES = 600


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
    targets: list[Target],
    moment: float,
    frames: int | None = None,
) -> dict[str, Any]:
    """Plain data for `figure.js`, which opens at `moment`. A `line` is a list of points (frames, 3)."""
    rows = rows_shown(model, motion, frames)
    figure = _figure(model, motion, rows)
    is_simulated = any(name.startswith("joint/") and name.endswith("/force/y") for name in motion)
    return {
        "times": motion["time"][rows].tolist(),
        "moment": moment,
        "bones": [rounded(line) for line in figure.bones()],
        "muscles": [
            {"name": name, "line": rounded(line), "activation": rounded(effort[rows])}
            for name, line, effort in _pulling_lines(model, motion, figure)
            if line
        ],
        "markers": [],
        **(_surroundings(model, disturbances, motion, rows, figure) if is_simulated else {}),
        "targets": [
            {
                "centre": target.centre,
                "radius": target.radius,
                "trail": rounded(figure.point(target.body, target.location)),
            }
            for target in targets
        ],
    }


def rows_shown(model: Model, motion: Motion, frames: int | None = None) -> np.ndarray:
    """Those of a motion that its scene has."""
    count = min(
        frames or max(_MOST_FRAMES, round(_LEAST_RATE * motion["time"][-1]) + 1),
        len(motion["time"]),
        max(20, _MOST_MUSCLE_FRAMES // max(len(model.paths), 1)),
    )
    return np.asarray(np.linspace(0, len(motion["time"]) - 1, count).round().astype(int))


def marker_scene(model: Model, motion: Motion, names: list[str], measured: Array) -> dict[str, Any]:
    """The same for inverse kinematics. `measured` is (frames, markers, 3), and a gap becomes null."""
    rows = np.linspace(0, len(measured) - 1, min(_MOST_MARKER_FRAMES, len(measured))).round().astype(int)
    figure = _figure(model, motion, rows)
    markers = [
        {
            "name": name,
            "placed": rounded(np.column_stack([motion[f"marker/{name}/{axis}"][rows] for axis in "xyz"])),
            "measured": _rounded_with_gaps(measured[rows, place]),
        }
        for place, name in enumerate(names)
    ]
    times, bones = motion["time"][rows].tolist(), [rounded(line) for line in figure.bones()]
    return {
        "times": times,
        "moment": times[0],
        "bones": bones,
        "muscles": [],
        "targets": [],
        "markers": markers,
    }


def _rounded_with_gaps(points: Array) -> list[list[float] | None]:
    """(frames, 3), with None for a point that is missing."""
    is_missing = np.isnan(points[:, 0]).tolist()
    return [None if missing else point for point, missing in zip(rounded(points), is_missing, strict=True)]


def _figure(model: Model, motion: Motion, rows: np.ndarray) -> StickFigure:
    return StickFigure(Tree(model), {name: motion[name][rows] for name in motion.coordinates}, len(rows))


def _pulling_lines(
    model: Model, motion: Motion, figure: StickFigure
) -> Iterator[tuple[str, list[Array], Array]]:
    """Each with what colours it: a muscle's activation, or else the share of its own greatest force."""
    at_rest = np.zeros(len(motion["time"]))  # for a motion that was measured
    for place, muscle in enumerate(model.muscles):
        yield muscle.name, figure.muscle_line(muscle, place), motion.get(f"{muscle.name}/activation", at_rest)
    for place, part in enumerate(model.forces):
        if isinstance(part, AlongPath | PointSpring | PointFormula):
            line = figure.muscle_line(part, place) if isinstance(part, AlongPath) else figure.between(part)
            force = np.abs(motion.get(f"{part.name}/force", at_rest))
            yield part.name, line, force / (force.max() or 1.0)


def _surroundings(
    model: Model, disturbances: Disturbances, motion: Motion, rows: np.ndarray, figure: StickFigure
) -> dict[str, Any]:
    """The floor, the forces from it and from pushes, and the point for the camera to follow."""
    weight = sum(body.mass for body in model.bodies) * float(np.linalg.norm(model.gravity)) or 1.0

    def vectors(channel: str) -> Array:
        return np.column_stack([motion[f"{channel}/{axis}"][rows] for axis in "xyz"])

    def arrow(start: Array, channel: str, size: float) -> list[Any]:
        return [rounded(start), rounded(start + vectors(channel) * (size * METRES_PER_WEIGHT / weight))]

    on_floor = [c for c in disturbances.with_floor(model).contacts if c.name in floor_contacts(model)]
    lowest = {
        c.name: figure.point(c.body, c.location) - c.radius * unit(np.array([c.against.normal]))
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
    return {"forces": forces, "floor": floor, "follow": rounded(vectors("com"))}


def rounded(values: Any) -> Any:
    return np.round(np.nan_to_num(values), 4).tolist()
