"""The checks that span a model's parts."""

import graphlib
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from maegeri.documents import Location, reject, require_known
from maegeri.model.library import PARTS
from maegeri.model.muscle import VirtualMuscle
from maegeri.model.paths import AnyPath, FunctionPath, PointPath, PolynomialPath
from maegeri.model.skeleton import GROUND, Curve

if TYPE_CHECKING:
    from maegeri.model.model import Model

MAX_MOTOR_UNITS = 400
MAX_WRAP_TRIALS = 20_000
Reference = tuple[Location, str, str | None]
"""Where a part is named, what kind of part, and the name."""


def check_parts(model: "Model") -> None:
    _check_names(model)
    known = {
        "body": dict.fromkeys([GROUND, *(body.name for body in model.bodies)]),
        "coordinate": dict.fromkeys(model.coordinate_names),
        "surface": dict.fromkeys(surface.name for surface in model.surfaces),
        "fibre type": dict.fromkeys(fiber.name for fiber in model.fiber_types),
    }
    for location, kind, name in _references(model):
        if name is not None and name not in known[kind]:
            require_known(location, kind, name, known[kind])
    _check_tree(model)
    _check_coordinates(model)
    _check_muscles(model)


def _check_names(model: "Model") -> None:
    # Tables match these to their columns whatever the letter case.
    pulling = {"time"}
    shared = {"muscles": pulling, "actuators": pulling, "idle_paths": pulling, "coordinates": {"time"}}
    for key in PARTS:
        seen = shared.get(key, {GROUND} if key == "bodies" else set())
        for index, part in enumerate(getattr(model, key)):
            if (name := part.name.casefold() if key in shared else part.name) in seen:
                reject((key, index, "name"), f"The name '{part.name}' is already taken.")
            seen.add(name)


def _references(model: "Model") -> Iterator[Reference]:
    for index, body in enumerate(model.bodies):
        yield ("bodies", index, "parent"), "body", body.parent
    for location, curve in _joint_curves(model):
        yield (*location, "coordinate"), "coordinate", curve.coordinate
    for kind, keys in (
        ("body", ("markers", "surfaces", "contacts")),
        ("coordinate", ("actuators", "limits")),
    ):
        for key in keys:
            for index, part in enumerate(getattr(model, key)):
                yield (key, index, kind), kind, getattr(part, kind)
    for index, contact in enumerate(model.contacts):
        yield ("contacts", index, "against", "body"), "body", contact.against.body
    figure = model.figure
    yield from ((("figure", "reluctance", name), "coordinate", name) for name in figure.reluctance)
    yield from ((("figure", "plumb", name), "body", name) for name in figure.plumb)
    yield ("figure", "eye", "body"), "body", figure.eye.body if figure.eye else None
    for key in ("feet", "capsules"):
        for index, part in enumerate(getattr(figure, key)):
            yield ("figure", key, index, "body"), "body", part.body
    for key in ("muscles", "idle_paths"):
        for index, part in enumerate(getattr(model, key)):
            yield from _path_references((key, index, "path"), part.path)
            for place, units in enumerate(part.units if isinstance(part, VirtualMuscle) else ()):
                yield (key, index, "units", place, "type"), "fibre type", units.type


def _path_references(at: Location, path: AnyPath) -> Iterator[Reference]:
    if isinstance(path, PolynomialPath):
        yield from (((*at, "terms", name), "coordinate", name) for name in path.terms)
    elif isinstance(path, FunctionPath):
        curves = [
            function for function in (path.length, *(path.moment_arms or ())) if isinstance(function, Curve)
        ]
        for name in [*path.coordinates, *(curve.coordinate for curve in curves)]:
            yield (*at, "coordinates"), "coordinate", name
    else:
        for place, point in enumerate(path.points):
            yield (*at, "points", place, "body"), "body", point.body
            yield (*at, "points", place, "when"), "coordinate", point.when.coordinate if point.when else None
            yield from (((*at, "points", place, "moves"), "coordinate", m.coordinate) for m in point.moves)
        for place, wrap in enumerate(path.wraps):
            yield (*at, "wraps", place, "surface"), "surface", wrap.surface


def _joint_curves(model: "Model") -> Iterator[tuple[Location, Curve]]:
    for index, body in enumerate(model.bodies):
        for key in ("translations", "rotations"):
            for place, axis in enumerate(getattr(body.joint, key)):
                yield ("bodies", index, "joint", key, place), axis
    for index, coordinate in enumerate(model.coordinates):
        if coordinate.follows:
            yield ("coordinates", index, "follows"), coordinate.follows


def _check_tree(model: "Model") -> None:
    try:
        model.bodies_from_root()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        message = f"The bodies form a cycle: {' -> '.join(cycle)}. Parents should lead to '{GROUND}'."
        reject(("bodies", [body.name for body in model.bodies].index(cycle[0]), "parent"), message)


def _check_coordinates(model: "Model") -> None:
    try:
        model.followers()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        message = f"These coordinates follow each other in a circle: {' -> '.join(cycle)}."
        reject(("coordinates", model.coordinate_names.index(cycle[0]), "follows"), message)
    used = {curve.coordinate for _, curve in _joint_curves(model)}
    for index, name in enumerate(model.coordinate_names):
        if name not in used:
            reject(("coordinates", index), f"No joint uses the coordinate '{name}'.")
    if not any(coordinate.free for coordinate in model.coordinates):
        reject(("coordinates",), "At least one coordinate should be free to move.")


def _check_muscles(model: "Model") -> None:
    angles = model.angles()
    for index, path in enumerate(muscle.path for muscle in model.muscles):
        if isinstance(path, PolynomialPath) and path.per == "degree":
            for name, coefficients in path.terms.items():
                if name in angles and (arm := abs(math.degrees(coefficients[0]))) > path.length:
                    reject(
                        ("muscles", index, "path", "terms", name),
                        f"Per degree, this is a moment arm of {arm:.2f} m. Is `per: radian` missing?",
                    )
    if sum(m.unit_count for m in model.muscles if isinstance(m, VirtualMuscle)) > MAX_MOTOR_UNITS:
        reject(("muscles",), f"A model has at most {MAX_MOTOR_UNITS} motor units.")
    paths = model.paths.values()
    if (
        sum(len(p.points) * max(len(p.wraps), 1) ** 2 for p in paths if isinstance(p, PointPath))
        > MAX_WRAP_TRIALS
    ):
        reject(
            ("muscles",),
            f"The paths' points, times their wraps squared, pass the limit of {MAX_WRAP_TRIALS:,}.",
        )
