"""Wrapping around an ellipsoid, along the ellipse in which a plane through the line cuts it.

The plane passes through a guide point on the surface. The `axial` method takes the point nearest to where
the line crosses the principal plane most square to it, and `midpoint` that nearest to the middle of
the chord. `hybrid` blends the axial point with one in the mean direction from the chord to the surface.
"""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import (
    absolute,
    clamp,
    cos,
    flag,
    maximum,
    minimum,
    positive_atan2,
    sin,
    sqrt,
)
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.projection import nearest_on_surface, on_unit_scale
from maegeri.mechanics.paths.shape import (
    Around,
    Meeting,
    Shape,
    cuts,
    nearest_to_origin,
    outside,
    sign_of,
    tangent_point,
)
from maegeri.mechanics.vectors import ZERO, Vector, choose

# OpenSim's constants: the cosines to an axis between which the axial point takes over, and the
# share of the chord at each end in which it fades again.
_BLEND_FROM, _BLEND_TO, _END_FADE = 0.7073, 0.9, 0.3
# The part of the chord, from the path's start, that OpenSim's 298 samples of the mean direction cover.
_FAN_FROM, _FAN_TO = 0.5 / 300, 298.5 / 300
_SAME_RADIUS = 1e-5  # relative
# Nearer than these to an undecided case, random wraps begin to differ from OpenSim's by millimetres.
_LEAST_SINE, _NEAR_THE_CENTRE = 0.1, 0.06
# Gauss and Legendre's six nodes and weights, for an integral from 0 to 1.
_GAUSS = [
    (0.5 * (1 + float(x)), 0.5 * float(w)) for x, w in zip(*np.polynomial.legendre.leggauss(6), strict=True)
]


def meets_ellipsoid(shape: Shape, start: Vector, end: Vector) -> Meeting:
    a, b = on_unit_scale(shape, start), on_unit_scale(shape, end)
    return Meeting(cuts(a, b, 1.0) * outside(a, b, 1.0), mandatory=1.0)


class _Section(NamedTuple):
    """The plane of a wrap, with the ellipsoid scaled to a unit sphere, so that it cuts out a circle."""

    axis: Vector
    centre: Vector
    radius: Scalar
    ends: tuple[Vector, Vector]  # of the line, from the centre
    seed: Vector  # from the centre. OpenSim seeks each tangent point from here, and finds the one on its side

    def sines(self) -> list[Scalar]:
        """Of the angle from each end to the seed, whose sign is that end's way round."""
        return [end.cross(self.seed).dot(self.axis) / (end.norm() * self.seed.norm()) for end in self.ends]


def is_ill_defined(shape: Shape, start: Vector, end: Vector, one_sided: bool, method: str) -> Scalar:
    """A flag for a wrap that OpenSim's rule hardly decides, so that its iterations may end elsewhere."""
    first, second = _section(shape, start, end, one_sided, method).sines()
    # The ends must turn towards each other, and each clearly so.
    is_clear = flag(first * second < 0.0) * flag(minimum(absolute(first), absolute(second)) > _LEAST_SINE)
    is_central = cuts(on_unit_scale(shape, start), on_unit_scale(shape, end), _NEAR_THE_CENTRE)
    return maximum(1.0 - is_clear, is_central * (method != "axial"))


def _section(shape: Shape, start: Vector, end: Vector, one_sided: bool, method: str) -> _Section:
    guide, blended = _guide(shape, start, end, method)
    seed = guide
    if one_sided:
        # A guide on the wrong side is mirrored, but less far the less say the axial point has.
        is_wrong = 1.0 - shape.on_side(guide)
        across = Vector(*map(absolute, shape.side))
        mirrored = guide - guide.scaled(across) * (2.0 - blended)
        mirrored = nearest_on_surface(shape, mirrored, flat=across * flag(blended >= 1.0))
        seed = guide - guide.scaled(across) * (2.0 * is_wrong)
        guide = choose(is_wrong > 0.0, mirrored, guide)
    a, b, guide, seed = (on_unit_scale(shape, point) for point in (start, end, guide, seed))
    axis = (b - a).cross(guide - a).unit()
    centre = axis * axis.dot(a)
    radius = sqrt(maximum(1.0 - centre.dot(centre), 1e-12))
    return _Section(axis, centre, radius, (a - centre, b - centre), seed - centre)


def around_ellipsoid(shape: Shape, start: Vector, end: Vector, one_sided: bool, method: str) -> Around:
    section = _section(shape, start, end, one_sided, method)
    axis = section.axis
    senses = [sign_of(flag(sine > 0.0)) for sine in section.sines()]
    entry, leaving = (
        tangent_point(end, section.radius, axis, sense)
        for end, sense in zip(section.ends, senses, strict=True)
    )

    sine, cosine = entry.cross(leaving).dot(axis), entry.dot(leaving)
    sense = sign_of(flag(sine > 0.0))
    angle = positive_atan2(absolute(sine), cosine)
    if one_sided:  # the long way, if the short one would double back at either end
        doubles_back = flag(minimum(sense * senses[0], -sense * senses[1]) < 0.0) * flag(angle > 0.1)
        angle = angle - 2 * np.pi * doubles_back
    # At the ellipsoid's own scale the circle is the ellipse along·cos θ + ahead·sin θ.
    along = entry.scaled(shape.radii)
    ahead = (axis.cross(entry) * sense).scaled(shape.radii)
    arc: Scalar = 0.0
    for node, weight in _GAUSS:
        arc = arc + weight * (ahead * cos(node * angle) - along * sin(node * angle)).norm()
    entry, leaving = ((point + section.centre).scaled(shape.radii) for point in (entry, leaving))
    return Around(1.0, entry, leaving, arc * absolute(angle))


def _guide(shape: Shape, start: Vector, end: Vector, method: str) -> tuple[Vector, Scalar]:
    """The guide point, and the weight in it of the mean direction."""
    a, b = on_unit_scale(shape, start), on_unit_scale(shape, end)
    fraction = nearest_to_origin(a, b)
    deepest = a + (b - a) * fraction
    middle = start + (end - start) * fraction
    chord = (start - end) * (2.0 * sqrt(maximum(1.0 - deepest.dot(deepest), 1e-12)) / (b - a).norm())
    if method == "midpoint":
        return nearest_on_surface(shape, middle), 0.0

    x, y, z = map(absolute, chord.unit())
    along_z = flag(z > maximum(x, y))
    along_y = (1.0 - along_z) * flag(y > x)
    main = Vector(1.0 - along_y - along_z, along_y, along_z)
    crossing = -middle.dot(main) / chord.dot(main)  # in chords from the middle
    axial = nearest_on_surface(shape, middle + chord * crossing, flat=main)
    if method == "axial":
        return axial, 0.0

    fade = clamp((0.5 - absolute(crossing)) / _END_FADE, 0.0, 1.0)
    trust = clamp(fade * (Vector(x, y, z).dot(main) - _BLEND_FROM) / (_BLEND_TO - _BLEND_FROM), 0.0, 1.0)
    outward = _mean_outward(shape, middle + chord * (0.5 - _FAN_FROM), middle + chord * (0.5 - _FAN_TO))
    mean = nearest_on_surface(shape, middle + outward * ((shape.x + shape.y + shape.z) / 3))
    return nearest_on_surface(shape, axial * trust + mean * (1.0 - trust)), 1.0 - trust


def _mean_outward(shape: Shape, start: Vector, end: Vector) -> Vector:
    """The mean direction to the nearest point of the surface, along a line inside it.

    That direction flips where the line crosses the ridge of points that have two nearest ones. A sample that
    crossed the ridge would make the path jump, so each side of it is integrated by itself.
    """
    ridge = clamp(_nearest_to_ridge(shape, start, end), 0.0, 1.0)
    total = ZERO
    for low, width in ((0.0, ridge), (ridge, 1.0 - ridge)):
        for node, weight in _GAUSS:
            foot = nearest_on_surface(shape, start + (end - start) * (low + width * node))
            normal = on_unit_scale(shape, on_unit_scale(shape, foot)).unit()
            total += normal * (width * weight)
    return total.unit()


def _nearest_to_ridge(shape: Shape, start: Vector, end: Vector) -> Scalar:
    """As a fraction of the way. The ridge lies square to the shortest axis, or to all that are shortest."""
    # It is 1 along a shortest axis, and next to nothing along the others.
    emphasis = Vector(*(_SAME_RADIUS / (r / shape.least_radius - 1.0 + _SAME_RADIUS) for r in shape.radii))
    return nearest_to_origin(start.scaled(emphasis), end.scaled(emphasis))
