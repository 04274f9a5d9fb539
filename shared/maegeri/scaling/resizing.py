"""A model with each segment enlarged by factors of its own along x, y and z."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from maegeri.compiler.trace import Array, Scalar
from maegeri.documents import Document
from maegeri.documents.formula import formula_text, times
from maegeri.mechanics.closing import closed_default
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector, fixed_rotation
from maegeri.model.constraints import Constraint
from maegeri.model.curves import Curve, parsed
from maegeri.model.elements import AlongPath, BetweenPoints, PointActuator, PrescribedForce
from maegeri.model.figure import Capsule, Figure, Foot
from maegeri.model.forces import ForcePart
from maegeri.model.model import Model
from maegeri.model.paths import AnyPath, PathFunction, PointPath, Polynomial, PolynomialPath, Surface
from maegeri.model.skeleton import GROUND, Body

D = TypeVar("D", bound=Document)
C = TypeVar("C", bound=Curve)
Ends = TypeVar("Ends", Constraint, BetweenPoints)
_MUSCLE_LENGTHS = ("optimal_fiber_length", "tendon_slack_length", "tendon_length", "max_path_length")


class Factors:
    """Of each body along its x, y and z. One that is not named, such as the ground, keeps its size."""

    def __init__(self, given: Mapping[str, ArrayLike]) -> None:
        self._given = {name: np.broadcast_to(np.asarray(factor, float), 3) for name, factor in given.items()}

    def __getitem__(self, body: str) -> Array:
        return self._given.get(body, np.ones(3))

    def mean(self, *bodies: str) -> float:
        """Over their axes, and over those of them that are not the ground."""
        return float(np.mean([_one_of(self[body]) for body in bodies if body != GROUND] or [1]))

    def along(self, body: str, direction: Iterable[Scalar]) -> float:
        """How much a line in this direction of the body grows."""
        line = np.array(list(direction), float)
        return _one_of(self[body], otherwise=np.linalg.norm(self[body] * line) / np.linalg.norm(line))


def _one_of(factors: Array, otherwise: float | np.floating | None = None) -> float:
    """Three equal factors give just that one, to the last bit."""
    if factors.min() == factors.max():
        return float(factors[0])
    return float(factors.mean() if otherwise is None else otherwise)


def resized_skeleton(model: Model, factors: Mapping[str, ArrayLike]) -> Model:
    """Only the joints, loops and markers. A body has one factor, or three."""
    of = Factors(factors)
    sliding = {c.name for c in model.coordinates if c.free} - model.angles()
    return model.model_copy(
        update={
            "bodies": [_jointed(body, of, sliding) for body in model.bodies],
            "markers": [_times(marker, of[marker.body], "location") for marker in model.markers],
            "constraints": [_between(constraint, of, "distance") for constraint in model.constraints],
        }
    )


def resized(
    model: Model, factors: Mapping[str, ArrayLike], mass: float | None, keep_mass_distribution: bool = False
) -> Model:
    """Masses go with the volumes unless they are kept, and then add up to `mass`.

    Fibres go with their paths.
    """
    of = Factors(factors)
    skeleton = resized_skeleton(model, factors)
    growths = [1.0 if keep_mass_distribution else float(of[body.name].prod()) for body in model.bodies]
    density = mass / (np.dot(growths, [body.mass for body in model.bodies]) or 1) if mass else 1.0
    bodies = [
        _with_mass(body, of[body.name], float(density * growth))
        for body, growth in zip(skeleton.bodies, growths, strict=True)
    ]
    contacts = [
        _times(c, of[c.body], "location", "radius").model_copy(
            update={"against": _times(c.against, of[c.against.body], "location", "radius")}
        )
        for c in model.contacts
    ]
    surfaces = [_surface(surface, of) for surface in model.surfaces]
    parts: dict[str, Any] = {"bodies": bodies, "contacts": contacts, "surfaces": surfaces}
    parts["figure"] = _figure(model.figure, of)
    for key in ("muscles", "idle_paths"):
        parts[key] = [
            part.model_copy(update={"path": _path(model, part.path, of)}) for part in getattr(model, key)
        ]
    parts["forces"] = [_force(model, force, of) for force in model.forces]
    if model.origin:
        before = Factors(model.origin.scales)
        scales = {body.name: as_written(before[body.name] * of[body.name]) for body in model.bodies}
        parts["origin"] = model.origin.model_copy(update={"scales": scales})
    return Model.parse(_with_lengths_of_paths(skeleton.model_copy(update=parts), model).to_dict())


def as_written(factors: Array) -> float | tuple[float, float, float]:
    """One number, unless they differ."""
    x, y, z = factors.tolist()
    return x if x == y == z else (x, y, z)


def _with_mass(body: Body, factors: Array, heavier: float) -> Body:
    """Its matter is stretched by the `factors`.

    The second moments of that, C, give the inertia tr(C)·1 − C.
    """
    if factors.min() == factors.max():
        body = _times(body, heavier * float(factors[0]) ** 2, "inertia")
    else:
        inertia = np.array(body.inertia_tensor)
        sizes, axes = np.linalg.eigh(np.trace(inertia) / 2 * np.eye(3) - inertia)
        # Some published inertias are such as no matter could have, and would turn negative.
        moments = heavier * np.outer(factors, factors) * (axes * sizes.clip(min=0) @ axes.T)
        stretched = np.trace(moments) * np.eye(3) - moments
        entries = [*stretched.diagonal(), *stretched[np.triu_indices(3, 1)]]
        body = body.model_copy(update={"inertia": list(map(float, entries[: len(body.inertia)]))})
    return _times(_times(body, factors, "center_of_mass"), heavier, "mass")


def _surface(surface: Surface, of: Factors) -> Surface:
    """Each size grows as the body does along the surface's own axes. A radius takes the mean across it."""
    own = np.array(
        [of.along(surface.body, axis) for axis in fixed_rotation(surface.orientation).transposed()]
    )
    across = own if surface.shape == "sphere" else own[:2]
    surface = _times(surface, _one_of(across), "radius", "ring_radius")
    surface = _times(_times(surface, float(own[2]), "length"), own, "radii")
    return _times(surface, of[surface.body], "location")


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


def _force(model: Model, force: ForcePart, of: Factors) -> ForcePart:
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


def _between(part: Ends, of: Factors, span: str) -> Ends:
    """Its `span`, if it has one, grows by the mean of its bodies' factors."""
    ends = {"first": part.first, "second": part.second}
    factor = of.mean(part.first.body, part.second.body)
    moved = {key: _times(end, of[end.body], "location") for key, end in ends.items()}
    return _times(part.model_copy(update=moved), factor, span)


def _times(part: D, factor: float | Array, *keys: str) -> D:
    """With those of the `keys` that it has multiplied. Of three factors, a single number takes their mean."""
    scaled: dict[str, Any] = {}
    for key in keys:
        value = getattr(part, key, None)
        if isinstance(value, list | tuple):
            scaled[key] = type(value)(np.multiply(factor, value).tolist())
        elif value is not None:
            scaled[key] = _one_of(np.atleast_1d(factor)) * value
    return part.model_copy(update=scaled)


def _figure(figure: Figure, of: Factors) -> Figure:
    feet = [Foot(body=f.body, sole=np.multiply(f.sole, of[f.body]).tolist()) for f in figure.feet]
    capsules = [
        Capsule(body=c.body, ends=np.multiply(c.ends, of[c.body]).tolist(), radius=c.radius * of.mean(c.body))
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


def _jointed(body: Body, of: Factors, sliding: Container[str]) -> Body:
    """A translation grows with the parent, unless it is one of the `sliding` coordinates."""
    orientation = fixed_rotation(body.joint.orientation)
    translations = [
        axis
        if body.parent == GROUND or any(name in sliding for name in axis.inputs)
        else _curve(axis, of.along(body.parent, orientation.times(Vector(*axis.axis))))
        for axis in body.joint.translations
    ]
    joint = _times(body.joint, of[body.parent], "location", "ellipsoid", "arc")
    joint = _times(joint, of[body.name], "location_in_child")
    winging = joint.winging and _times(joint.winging, of[body.name], "location")
    joint = joint.model_copy(update={"translations": translations, "winging": winging})
    return body.model_copy(update={"joint": joint})


def _path(model: Model, path: AnyPath, of: Factors) -> AnyPath:
    if isinstance(path, PointPath):
        points = [
            _times(p, of[p.body], "location").model_copy(
                update={"moves": [_curve(m, of.along(p.body, m.axis)) for m in p.moves]}
            )
            for p in path.points
        ]
        return path.model_copy(update={"points": points})
    # A formula has no geometry, so it grows with the segments on either side of the joints that it crosses.
    crossed = set(path.terms if isinstance(path, PolynomialPath) else path.coordinates)
    joints = [body for body in model.bodies if crossed & set(body.joint.coordinates)]
    factor = of.mean(*(name for body in joints for name in (body.name, body.parent)))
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
