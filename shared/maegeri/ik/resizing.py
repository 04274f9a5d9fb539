"""A model with each segment enlarged by a factor of its own, alike in all directions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeVar, cast

import numpy as np

from maegeri.documents import Document
from maegeri.documents.formula import formula_text, times
from maegeri.mechanics.closing import closed_default
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.model.constraints import Constraint
from maegeri.model.curves import Curve, parsed
from maegeri.model.elements import AlongPath, BetweenPoints, PointActuator, PrescribedForce
from maegeri.model.figure import Capsule, Figure, Foot
from maegeri.model.forces import ForcePart
from maegeri.model.model import Model
from maegeri.model.paths import AnyPath, PathFunction, PointPath, Polynomial, PolynomialPath
from maegeri.model.skeleton import GROUND, Body

D = TypeVar("D", bound=Document)
C = TypeVar("C", bound=Curve)
Ends = TypeVar("Ends", Constraint, BetweenPoints)
_MUSCLE_LENGTHS = ("optimal_fiber_length", "tendon_slack_length", "tendon_length", "max_path_length")


def resized_skeleton(model: Model, factors: Mapping[str, float]) -> Model:
    """Only the joints, loops and markers."""
    of = defaultdict(lambda: 1.0, factors)
    return model.model_copy(
        update={
            "bodies": [_jointed(model, body, of) for body in model.bodies],
            "markers": [_times(marker, of[marker.body], "location") for marker in model.markers],
            "constraints": [_between(constraint, of, "distance") for constraint in model.constraints],
        }
    )


def resized(model: Model, factors: Mapping[str, float], mass: float | None) -> Model:
    """Masses go with the volumes, and then add up to `mass`. Fibres and tendons go with their paths."""
    of, skeleton = defaultdict(lambda: 1.0, factors), resized_skeleton(model, factors)
    density = mass / (sum(body.mass * of[body.name] ** 3 for body in model.bodies) or 1) if mass else 1.0
    bodies = [
        _times(
            _times(_times(b, of[b.name], "center_of_mass"), density * of[b.name] ** 3, "mass"),
            density * of[b.name] ** 5,
            "inertia",
        )
        for b in skeleton.bodies
    ]
    contacts = [
        _times(c, of[c.body], "location", "radius").model_copy(
            update={"against": _times(c.against, of[c.against.body], "location", "radius")}
        )
        for c in model.contacts
    ]
    surfaces = [
        _times(s, of[s.body], "location", "radius", "length", "radii", "ring_radius") for s in model.surfaces
    ]
    parts: dict[str, Any] = {"bodies": bodies, "contacts": contacts, "surfaces": surfaces}
    parts["figure"] = _figure(model.figure, of)
    for key in ("muscles", "idle_paths"):
        parts[key] = [
            part.model_copy(update={"path": _path(model, part.path, of)}) for part in getattr(model, key)
        ]
    parts["forces"] = [_force(model, force, of) for force in model.forces]
    if model.origin:
        scales = {body.name: model.origin.scales.get(body.name, 1.0) * of[body.name] for body in model.bodies}
        parts["origin"] = model.origin.model_copy(update={"scales": scales})
    return Model.parse(_with_lengths_of_paths(skeleton.model_copy(update=parts), model).to_dict())


def _with_lengths_of_paths(scaled: Model, original: Model) -> Model:
    """Whatever lies along a path grows by as much as that has in the default pose."""
    before = _path_lengths(original)
    ratios = {name: length / before[name] for name, length in _path_lengths(scaled).items()}
    changes: dict[str, Any] = {
        "muscles": [_times(muscle, ratios[muscle.name], *_MUSCLE_LENGTHS) for muscle in scaled.muscles],
        "forces": [
            _times(f, ratios[f.name], "rest_length") if f.name in ratios else f for f in scaled.forces
        ],
        "unsupported": [
            part.model_copy(
                update={"sizes": _times(part.sizes, ratios.get(part.name, 1.0), *_MUSCLE_LENGTHS)}
            )
            if part.sizes
            else part
            for part in scaled.unsupported
        ],
    }
    return scaled.model_copy(update=changes)


def _force(model: Model, force: ForcePart, of: Mapping[str, float]) -> ForcePart:
    """Its places move with their bodies. Stiffnesses, formulas and curves in time stay as they are."""
    if isinstance(force, AlongPath):
        return force.model_copy(update={"path": _path(model, force.path, of)})
    if isinstance(force, BetweenPoints):
        return _between(force, of, "rest_length")
    if isinstance(force, PrescribedForce) or (
        isinstance(force, PointActuator) and force.location_in == "body"
    ):
        return _times(force, of[force.body], "location")
    return force


def _between(part: Ends, of: Mapping[str, float], span: str) -> Ends:
    """Its `span`, if it has one, grows by the mean of its bodies' factors."""
    ends = {"first": part.first, "second": part.second}
    factor = float(np.mean([of[end.body] for end in ends.values() if end.body != GROUND] or [1]))
    moved = {key: _times(end, of[end.body], "location") for key, end in ends.items()}
    return _times(part.model_copy(update=moved), factor, span)


def _times(part: D, factor: float, *keys: str) -> D:
    """With those of the `keys` that it has multiplied."""
    values = {key: getattr(part, key, None) for key in keys}
    scaled = {
        key: type(value)(factor * x for x in value) if isinstance(value, list | tuple) else factor * value
        for key, value in values.items()
        if value is not None
    }
    return part.model_copy(update=scaled)


def _figure(figure: Figure, of: Mapping[str, float]) -> Figure:
    feet = [Foot(body=f.body, sole=np.multiply(f.sole, of[f.body]).tolist()) for f in figure.feet]
    capsules = [
        Capsule(body=c.body, ends=np.multiply(c.ends, of[c.body]).tolist(), radius=c.radius * of[c.body])
        for c in figure.capsules
    ]
    eye = figure.eye and _times(figure.eye, of[figure.eye.body], "location")
    return figure.model_copy(update={"feet": feet, "eye": eye, "capsules": capsules})


def _curve(curve: C, factor: float) -> C:
    if curve.formula:
        return curve.model_copy(update={"formula": formula_text(times(factor, parsed(curve.formula)))})
    if curve.spline:
        return curve.model_copy(update={"spline": [(x, factor * y) for x, y in curve.spline]})
    return curve.model_copy(update={"polynomial": [factor * c for c in curve.polynomial or (0.0, 1.0)]})


def _jointed(model: Model, body: Body, of: Mapping[str, float]) -> Body:
    """A translation grows with the parent, unless it is a free distance."""
    sliding = {c.name for c in model.coordinates if c.free} - model.angles()
    translations = [
        axis if sliding & set(axis.inputs) or body.parent == GROUND else _curve(axis, of[body.parent])
        for axis in body.joint.translations
    ]
    joint = _times(body.joint, of[body.parent], "location", "ellipsoid", "arc")
    joint = _times(joint, of[body.name], "location_in_child")
    winging = joint.winging and _times(joint.winging, of[body.name], "location")
    joint = joint.model_copy(update={"translations": translations, "winging": winging})
    return body.model_copy(update={"joint": joint})


def _path(model: Model, path: AnyPath, of: Mapping[str, float]) -> AnyPath:
    if isinstance(path, PointPath):
        points = [
            _times(p, of[p.body], "location").model_copy(
                update={"moves": [_curve(m, of[p.body]) for m in p.moves]}
            )
            for p in path.points
        ]
        return path.model_copy(update={"points": points})
    # A formula has no geometry, so it grows with the segments on either side of the joints that it crosses.
    crossed = set(path.terms if isinstance(path, PolynomialPath) else path.coordinates)
    joints = [body for body in model.bodies if crossed & set(body.joint.coordinates)]
    factor = float(
        np.mean([of[name] for b in joints for name in (b.name, b.parent) if name != GROUND] or [1])
    )
    if isinstance(path, PolynomialPath):
        terms = {name: [factor * b for b in coefficients] for name, coefficients in path.terms.items()}
        return _times(path, factor, "length").model_copy(update={"terms": terms})

    def grown(function: PathFunction) -> PathFunction:
        return (
            _times(function, factor, "coefficients")
            if isinstance(function, Polynomial)
            else _curve(function, factor)
        )

    arms = path.moment_arms and list(map(grown, path.moment_arms))
    speed = path.speed and grown(path.speed)
    return path.model_copy(update={"length": grown(path.length), "moment_arms": arms, "speed": speed})


def _path_lengths(model: Model) -> dict[str, float]:
    tree = Tree(model)
    pose = Pose(tree, closed_default(tree).tolist())
    return {name: cast(float, measure_path(pose, path).length) for name, path in model.paths.items()}
