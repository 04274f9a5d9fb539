"""Wrapping around an ellipsoid, along the ellipse in which a plane through the line cuts it.

The plane passes through a guide point on the surface. The `axial` method takes the point nearest to where
the line crosses the principal plane most square to it, and `midpoint` that nearest to the middle of
the chord. `hybrid` blends the axial point with one in the mean direction from the chord to the surface.
"""

from functools import cache, partial

import numpy as np

from maegeri.compiler.functions import absolute, clamp, cos, flag, maximum, minimum, sin, sqrt, turn, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.physics.paths.shape import (
    Around,
    Shape,
    cuts,
    nearest_to_origin,
    outside,
    sign_of,
    tangent_point,
)
from maegeri.physics.vectors import ZERO, Vector, choose

# OpenSim's constants: the cosines to an axis between which the axial point takes over, and the
# share of the chord at each end in which it fades again.
_BLEND_FROM, _BLEND_TO, _END_FADE = 0.7073, 0.9, 0.3
_CHORD_SAMPLES = 12
_NEWTON_STEPS = 4
_GAUSS_POINTS = 6


def around_ellipsoid(shape: Shape, start: Vector, end: Vector, one_sided: bool, method: str) -> Around:
    a, b = _on_unit_scale(shape, start), _on_unit_scale(shape, end)
    wrapped = cuts(a, b, 1.0) * outside(a, b, 1.0)
    *places, arc = _solver(one_sided, method)(shape, *start, *end, when=wrapped)
    return wrapped, 1.0, Vector(*places[:3]), Vector(*places[3:]), arc


@cache
def _solver(one_sided: bool, method: str) -> Subroutine:
    return Subroutine(partial(_solve, one_sided, method))


def _solve(one_sided: bool, method: str, shape: Shape, *ends: Scalar) -> list[Scalar]:
    start, end, radii = Vector(*ends[:3]), Vector(*ends[3:]), Vector(shape.x, shape.y, shape.z)
    guide, blended = _guide(shape, start, end, method)
    if one_sided:
        # A guide on the wrong side is mirrored, but less far the less say the axial point has.
        across = Vector(*map(absolute, shape.side))
        mirrored = guide - guide.scaled(across) * (2.0 - blended)
        mirrored = _nearest(shape, mirrored, flat=across * flag(blended >= 1.0))
        guide = choose(shape.on_side(guide) > 0.0, guide, mirrored)

    # Scaled to a unit sphere, the ellipse is a circle.
    a, b, guide = (_on_unit_scale(shape, point) for point in (start, end, guide))
    axis = (b - a).cross(guide - a).unit()
    centre = axis * axis.dot(a)
    radius = sqrt(maximum(1.0 - centre.dot(centre), 1e-12))
    a, b, guide = a - centre, b - centre, guide - centre
    senses = [sign_of(flag(point.cross(guide).dot(axis) > 0.0)) for point in (a, b)]
    entry, leaving = (tangent_point(p, radius, axis, sense) for p, sense in zip((a, b), senses, strict=True))

    sine, cosine = entry.cross(leaving).dot(axis), entry.dot(leaving)
    sense, angle = sign_of(flag(sine > 0.0)), turn(absolute(sine), cosine)
    if one_sided:  # the long way, if the short one would double back at either end
        doubles_back = flag(minimum(sense * senses[0], -sense * senses[1]) < 0.0) * flag(angle > 0.1)
        angle = angle - 2 * np.pi * doubles_back
    along, ahead = entry.scaled(radii), (axis.cross(entry) * sense).scaled(radii)
    arc: Scalar = 0.0
    for node, weight in zip(
        *map(np.ndarray.tolist, np.polynomial.legendre.leggauss(_GAUSS_POINTS)), strict=True
    ):
        phase = 0.5 * (1 + node) * angle
        arc = arc + 0.5 * weight * (ahead * cos(phase) - along * sin(phase)).norm()
    return [*(entry + centre).scaled(radii), *(leaving + centre).scaled(radii), arc * absolute(angle)]


def _guide(shape: Shape, start: Vector, end: Vector, method: str) -> tuple[Vector, Scalar]:
    """The guide point, and the weight in it of the mean direction."""
    a, b = _on_unit_scale(shape, start), _on_unit_scale(shape, end)
    fraction = nearest_to_origin(a, b)
    deepest = a + (b - a) * fraction
    middle = start + (end - start) * fraction
    chord = (start - end) * (2.0 * sqrt(maximum(1.0 - deepest.dot(deepest), 1e-12)) / (b - a).norm())
    if method == "midpoint":
        return _nearest(shape, middle), 0.0

    x, y, z = map(absolute, chord.unit())
    along_z = flag(z > maximum(x, y))
    along_y = (1.0 - along_z) * flag(y > x)
    main = Vector(1.0 - along_y - along_z, along_y, along_z)
    crossing = -middle.dot(main) / chord.dot(main)  # in chords from the middle
    axial = _nearest(shape, middle + chord * crossing, flat=main)
    if method == "axial":
        return axial, 0.0

    fade = clamp((0.5 - absolute(crossing)) / _END_FADE, 0.0, 1.0)
    trust = clamp(fade * (Vector(x, y, z).dot(main) - _BLEND_FROM) / (_BLEND_TO - _BLEND_FROM), 0.0, 1.0)
    outward = ZERO
    for sample in range(_CHORD_SAMPLES):
        inside = middle + chord * ((sample + 0.5) / _CHORD_SAMPLES - 0.5)
        outward += _on_unit_scale(shape, _on_unit_scale(shape, _nearest(shape, inside))).unit()
    mean = _nearest(shape, middle + outward.unit() * ((shape.x + shape.y + shape.z) / 3))
    return _nearest(shape, axial * trust + mean * (1.0 - trust)), 1.0 - trust


def _on_unit_scale(shape: Shape, point: Vector) -> Vector:
    return point.scaled(Vector(1.0 / shape.x, 1.0 / shape.y, 1.0 / shape.z))


def _nearest(shape: Shape, point: Vector, flat: Vector = ZERO) -> Vector:
    """The nearest point of the surface, or of its section square to the axis that `flat` flags."""
    return Vector(*_project(shape, *point, *flat))


@Subroutine
def _project(shape: Shape, *values: Scalar) -> list[Scalar]:
    """It is aᵢ²pᵢ/(t + aᵢ²) for the t that puts it on the surface. Newton's method rises to that t."""
    radii, flat = (shape.x, shape.y, shape.z), values[3:]
    least = 1e-5 * minimum(shape.x, minimum(shape.y, shape.z))  # keeps a point off the planes of symmetry
    point = [where(absolute(p) < least, least, p) * (1.0 - f) for p, f in zip(values[:3], flat, strict=True)]
    # Counting t from the smallest square radius keeps the digits of a tiny t + a².
    squares = [a * a + f for a, f in zip(radii, flat, strict=True)]
    excess = [square - minimum(squares[0], minimum(squares[1], squares[2])) for square in squares]
    scaled = Vector(*point).scaled(Vector(*radii))
    bounds = [absolute(s) - e for s, e in zip(scaled, excess, strict=True)]
    t = maximum(bounds[0], maximum(bounds[1], bounds[2]))
    for _ in range(_NEWTON_STEPS + 1):
        inverse = Vector(*(1.0 / (t + e) for e in excess))
        unit = scaled.scaled(inverse)
        t = t + (unit.norm() - 1.0) * unit.dot(unit) / unit.dot(unit.scaled(inverse))
    return list(unit.unit().scaled(Vector(*radii)))
