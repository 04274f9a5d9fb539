"""The moving figure: bones, muscles and targets as points in space, frame by frame."""

from typing import Any

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.model import Model
from maegeri.optimization.task import Task
from maegeri.optimization.terms.aimed import Aimed
from maegeri.optimization.terms.strike import Strike
from maegeri.report.stick_figure import StickFigure, unit
from maegeri.simulation.disturbances import Disturbances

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
    figure = StickFigure(Tree(task.model), {name: motion[name][rows] for name in motion.coordinates})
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
    figure = StickFigure(Tree(model), {name: motion[name][rows] for name in motion.coordinates})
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


def _surroundings(task: Task, motion: Motion, rows: np.ndarray, figure: StickFigure) -> dict[str, Any]:
    """The floor, the forces from it and from pushes, and the point for the camera to follow."""
    model, disturbances = task.model, task.disturbances or Disturbances()
    weight = sum(body.mass for body in model.bodies) * float(np.linalg.norm(model.gravity)) or 1.0

    def vectors(channel: str) -> Array:
        return np.column_stack([motion[f"{channel}/{axis}"][rows] for axis in "xyz"])

    def arrow(start: Array, channel: str, size: float) -> list[Any]:
        return [_rounded(start), _rounded(start + vectors(channel) * (size * _METRES_PER_WEIGHT / weight))]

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
    return {"forces": forces, "floor": floor, "follow": _rounded(vectors("com"))}


def _rounded(values: Any) -> Any:
    return np.round(np.nan_to_num(values), 4).tolist()
