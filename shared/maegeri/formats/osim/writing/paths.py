"""Writes paths, and the surfaces that they wrap around."""

import math
from collections.abc import Sequence

from maegeri.documents.formula import formula_text
from maegeri.formats.osim.paths import SHAPES, path_element
from maegeri.formats.osim.polynomials import powers_in_order
from maegeri.formats.osim.writing.draft import Draft, inheriting, same
from maegeri.formats.osim.writing.functions import curve_element
from maegeri.formats.osim.writing.nodes import (
    Inexpressible,
    adopt,
    component,
    held,
    named,
    node,
    put,
    radians,
    remove,
    set_of,
)
from maegeri.formats.osim.xml import Element
from maegeri.model.curves import Curve
from maegeri.model.paths import (
    MAX_COEFFICIENTS,
    AnyPath,
    FunctionPath,
    PathFunction,
    PathPoint,
    PointPath,
    Polynomial,
    PolynomialPath,
    Surface,
)
from maegeri.model.skeleton import Axis

_TAGS = {shape: tag for tag, shape in SHAPES.items()}


def write_surfaces(draft: Draft) -> None:
    """One that no path uses any more stays, as other unused ones do."""
    originals = {c.name: c for c in reversed(draft.first.all) if c.tag.startswith("Wrap")}
    for surface in draft.changed("surfaces"):
        with draft.writing("surfaces", surface.name):
            element = _surface(surface)
            if old := originals.get(surface.name):
                inheriting(element, old)
                remove(old)
            adopt(held(held(draft.body(surface.body), "WrapObjectSet"), "objects"), element)


def _surface(surface: Surface) -> Element:
    element = component(
        _TAGS[surface.shape],
        surface.name,
        xyz_body_rotation=radians(surface.orientation),
        translation=surface.location,
        quadrant=surface.side,
    )
    if surface.shape == "torus":
        put(element, inner_radius=surface.radius, outer_radius=surface.ring_radius)
    else:
        put(element, radius=surface.radius, length=surface.length, dimensions=surface.radii)
    return element


def put_path(draft: Draft, force: Element, name: str, old_force: Element | None) -> None:
    """Gives the `force` the model's path of this name, which is the old one itself unless it has changed."""
    path = draft.model.paths[name]
    old = old_force and path_element(old_force)
    is_same = old and draft.before and same(path, draft.before.paths.get(name))
    if old and is_same and old_force is force:
        return
    element = old if old and is_same else _path(draft, name, path, old)
    if old and old_force is force:
        remove(old if old.parent is force or not old.parent else old.parent)
    adopt(force, named(element, "path"))


def _path(draft: Draft, name: str, path: AnyPath, old: Element | None) -> Element:
    if isinstance(path, PolynomialPath):
        return _function_path(draft, _as_function(draft, path))
    if isinstance(path, FunctionPath):
        return _function_path(draft, path)
    old_points = old.members("PathPointSet") if old else []
    names = [point.name for point in old_points]
    if len(names) != len(path.points):
        names = [f"{name}-P{number}" for number in range(1, len(path.points) + 1)]
    points = [_point(draft, own, point) for own, point in zip(names, path.points, strict=True)]
    element = node(
        "GeometryPath", "", set_of("PathPointSet", points), set_of("PathWrapSet", _wraps(draft, path, old))
    )
    return inheriting(element, old) if old else element


def _wraps(draft: Draft, path: PointPath, old: Element | None) -> list[Element]:
    """With the old ones whose surfaces are switched off, which the model does not have."""
    idle = {c.name for c in draft.first.all if c.tag.startswith("Wrap") and not c.switch("active", True)}
    kept = [wrap for wrap in (old.members("PathWrapSet") if old else ()) if wrap.word("wrap_object") in idle]
    wraps = [
        node("PathWrap", "", wrap_object=wrap.surface, method=wrap.method, range=wrap.between or (-1, -1))
        for wrap in path.wraps
    ]
    return [named(wrap, f"pathwrap_{number}") for number, wrap in enumerate([*wraps, *kept])]


def _point(draft: Draft, name: str, point: PathPoint) -> Element:
    element = node("PathPoint", name, socket_parent_frame=draft.body_path(point.body))
    location = list(point.location)
    moves: dict[int, Axis] = {}
    for move in point.moves:
        along = [place for place, part in enumerate(move.axis) if part]
        if len(along) > 1 or along[0] in moves:
            raise Inexpressible("a point moves along x, y and z of its body, each at most once")
        moves[along[0]] = move
    leaders = {leader for move in point.moves for leader in move.inputs}
    if len(leaders) > 1 or (point.moves and (point.when or not leaders)):
        raise Inexpressible("a point that moves does so with just one coordinate, and has no `when`")
    if leaders:
        element.tag = "MovingPathPoint"
        [leader] = leaders
        for place, axis in enumerate("xyz"):
            function = _place_along(draft, moves.get(place), place, location[place], leader)
            adopt(element, node(f"{axis}_location", None, function))
            put(element, **{f"socket_{axis}_coordinate": draft.coordinate_path(leader)})
        return element
    put(element, location=location)
    if point.when:
        element.tag = "ConditionalPathPoint"
        ends = [end / draft.units[point.when.coordinate] for end in point.when.range]
        put(element, range=ends, socket_coordinate=draft.coordinate_path(point.when.coordinate))
    return element


def _place_along(draft: Draft, move: Axis | None, place: int, start: float, leader: str) -> Element:
    """One of a moving point's x, y and z, with its fixed `start` taken in."""
    if move is None:
        return node("Constant", value=start)
    sign = 1 if move.axis[place] > 0 else -1
    changes: dict[str, object]
    if move.formula:
        changes = {"formula": f"{start!r} + {sign} * ({formula_text(move.with_constants(move.formula))})"}
    elif move.spline:
        changes = {"spline": [(x, start + sign * y) for x, y in move.spline]}
    else:
        constant, *rest = (sign * term for term in move.polynomial or (0.0, 1.0))
        changes = {"polynomial": [start + constant, *rest]}
    return curve_element(move.model_copy(update=changes), draft.units, 1.0, [leader])


def _as_function(draft: Draft, path: PolynomialPath) -> FunctionPath:
    """One polynomial of all its coordinates, in which no term has two of them."""
    names = list(path.terms)
    order = max(map(len, path.terms.values()), default=0)
    if not names or math.comb(len(names) + order, order) > MAX_COEFFICIENTS:
        raise Inexpressible("its path depends on no coordinate, or on too many for one polynomial")
    terms = {(0,) * len(names): path.length}
    for place, name in enumerate(names):
        unit = draft.units[name] if path.per == "degree" else 1.0
        for power, coefficient in enumerate(path.terms[name], start=1):
            terms[tuple(power * (other == place) for other in range(len(names)))] = coefficient * unit**power
    coefficients = [terms.get(powers, 0.0) for powers in powers_in_order(len(names), order)]
    length = Polynomial.model_construct(order=order, coefficients=coefficients)
    return FunctionPath.model_construct(coordinates=names, length=length)


def _function_path(draft: Draft, path: FunctionPath) -> Element:
    names = path.coordinates
    element = node("FunctionBasedPath", coordinate_paths=[draft.coordinate_path(name) for name in names])
    adopt(element, node("length_function", None, _function(draft, path.length, names)))
    if path.moment_arms:
        arms = (_function(draft, arm, names) for arm in path.moment_arms)
        adopt(element, node("moment_arm_functions", None, *arms))
    if path.speed:
        adopt(
            element, node("lengthening_speed_function", None, _function(draft, path.speed, [*names, *names]))
        )
    return element


def _function(draft: Draft, function: PathFunction, names: Sequence[str]) -> Element:
    if isinstance(function, Curve):
        return curve_element(function, draft.units, 1.0, names)
    return node(
        "MultivariatePolynomialFunction",
        coefficients=function.coefficients,
        dimension=len(names),
        order=function.order,
    )
