"""The checks that span a model's parts."""

import graphlib
import math
from collections.abc import Iterator

from maegeri.documents import Location, reject, require_known
from maegeri.model.curves import Curve
from maegeri.model.elements import AlongPath
from maegeri.model.figure import Figure
from maegeri.model.library import PARTS
from maegeri.model.muscle import VirtualMuscle
from maegeri.model.parts import Parts
from maegeri.model.paths import AnyPath, FunctionPath, PointPath, PolynomialPath
from maegeri.model.skeleton import GROUND
from maegeri.model.values import Reference

MAX_MOTOR_UNITS = 400
MAX_WRAP_TRIALS = 20_000


def check_parts(model: Parts) -> None:
    _check_names(model)
    known = {
        "body": dict.fromkeys([GROUND, *(body.name for body in model.bodies)]),
        "coordinate": dict.fromkeys(model.coordinate_names),
        "surface": dict.fromkeys(surface.name for surface in model.surfaces),
        "muscle or actuator": dict.fromkeys(model.inputs),
        "fibre type": dict.fromkeys(fiber.name for fiber in model.fiber_types),
    }
    for location, kind, name in _references(model):
        if name is not None and name not in known[kind]:
            require_known(location, kind, name, known[kind])
    _check_tree(model)
    _check_coordinates(model)
    _check_muscles(model)


def _check_names(model: Parts) -> None:
    # Tables match these to their columns whatever the letter case.
    pulling = {"time"}
    shared = dict.fromkeys(("muscles", "actuators", "forces", "idle_paths"), pulling)
    shared["coordinates"] = {"time"}
    for key in PARTS:
        seen = shared.get(key, {GROUND} if key == "bodies" else set())
        for index, part in enumerate(getattr(model, key)):
            if (name := part.name.casefold() if key in shared else part.name) in seen:
                reject((key, index, "name"), f"The name '{part.name}' is already taken.")
            seen.add(name)


def _references(model: Parts) -> Iterator[Reference]:
    for index, body in enumerate(model.bodies):
        yield Reference(("bodies", index, "parent"), "body", body.parent)
    for location, curve in _joint_curves(model):
        for name in curve.inputs:
            yield Reference((*location, "formula" if curve.formula else "coordinate"), "coordinate", name)
    for key in ("markers", "surfaces", "contacts"):
        for index, part in enumerate(getattr(model, key)):
            yield Reference((key, index, "body"), "body", part.body)
    for key in ("actuators", "limits"):
        for index, part in enumerate(getattr(model, key)):
            yield Reference((key, index, "coordinate"), "coordinate", part.coordinate)
    for index, contact in enumerate(model.contacts):
        yield Reference(("contacts", index, "against", "body"), "body", contact.against.body)
    for index, force in enumerate(model.forces):
        for reference in force.references():
            yield reference._replace(location=("forces", index, *reference.location))
        if isinstance(force, AlongPath):
            yield from _path_references(("forces", index, "path"), force.path)
    for index, constraint in enumerate(model.constraints):
        yield Reference(("constraints", index, "first", "body"), "body", constraint.first.body)
        yield Reference(("constraints", index, "second", "body"), "body", constraint.second.body)
    for index, controller in enumerate(model.controllers):
        for name in controller.excitations:
            yield Reference(("controllers", index, "excitations", name), "muscle or actuator", name)
    yield from _figure_references(model.figure)
    for key in ("muscles", "idle_paths"):
        for index, part in enumerate(getattr(model, key)):
            yield from _path_references((key, index, "path"), part.path)
            for place, units in enumerate(part.units if isinstance(part, VirtualMuscle) else ()):
                yield Reference((key, index, "units", place, "type"), "fibre type", units.type)


def _figure_references(figure: Figure) -> Iterator[Reference]:
    for name in figure.reluctance:
        yield Reference(("figure", "reluctance", name), "coordinate", name)
    for name in figure.plumb:
        yield Reference(("figure", "plumb", name), "body", name)
    if figure.eye:
        yield Reference(("figure", "eye", "body"), "body", figure.eye.body)
    for key in ("feet", "capsules"):
        for index, part in enumerate(getattr(figure, key)):
            yield Reference(("figure", key, index, "body"), "body", part.body)


def _path_references(at: Location, path: AnyPath) -> Iterator[Reference]:
    if isinstance(path, PolynomialPath):
        for term in path.terms:
            yield Reference((*at, "terms", term), "coordinate", term)
    elif isinstance(path, FunctionPath):
        functions = [path.length, *(path.moment_arms or ())]
        of_curves = [
            name for function in functions if isinstance(function, Curve) for name in function.inputs
        ]
        for name in [*path.coordinates, *of_curves]:
            yield Reference((*at, "coordinates"), "coordinate", name)
    else:
        for place, point in enumerate(path.points):
            yield Reference((*at, "points", place, "body"), "body", point.body)
            if point.when:
                yield Reference((*at, "points", place, "when"), "coordinate", point.when.coordinate)
            for name in (name for move in point.moves for name in move.inputs):
                yield Reference((*at, "points", place, "moves"), "coordinate", name)
        for place, wrap in enumerate(path.wraps):
            yield Reference((*at, "wraps", place, "surface"), "surface", wrap.surface)


def _joint_curves(model: Parts) -> Iterator[tuple[Location, Curve]]:
    for index, body in enumerate(model.bodies):
        for key in ("translations", "rotations"):
            for place, axis in enumerate(getattr(body.joint, key)):
                yield ("bodies", index, "joint", key, place), axis
        if body.joint.winging:
            yield ("bodies", index, "joint", "winging"), body.joint.winging.rotation
    for index, coordinate in enumerate(model.coordinates):
        if coordinate.follows:
            yield ("coordinates", index, "follows"), coordinate.follows


def _check_tree(model: Parts) -> None:
    try:
        model.bodies_from_root()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        message = f"The bodies form a cycle: {' -> '.join(cycle)}. Parents should lead to '{GROUND}'."
        reject(("bodies", [body.name for body in model.bodies].index(cycle[0]), "parent"), message)


def _check_coordinates(model: Parts) -> None:
    try:
        model.followers()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        message = f"These coordinates follow each other in a circle: {' -> '.join(cycle)}."
        reject(("coordinates", model.coordinate_names.index(cycle[0]), "follows"), message)
    used = {name for _, curve in _joint_curves(model) for name in curve.inputs}
    for index, coordinate in enumerate(model.coordinates):
        if coordinate.free and coordinate.name not in used:
            message = f"No joint uses the coordinate '{coordinate.name}'. Remove it, or make it `locked`."
            reject(("coordinates", index), message)


def _check_muscles(model: Parts) -> None:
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
