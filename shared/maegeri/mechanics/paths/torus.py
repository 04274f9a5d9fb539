"""Wrapping through a torus, whose ring lies round the z axis.

As in OpenSim, the tube is taken for an endless cylinder where the line comes near it, and the path keeps to
that cylinder's inner side.
"""

from typing import NamedTuple

from maegeri.compiler.functions import absolute, clamp, flag, maximum, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.round import around_cylinder, meets_cylinder
from maegeri.mechanics.paths.shape import Around, Shape
from maegeri.mechanics.vectors import Matrix, Placement, Vector, choose

_NEWTON_STEPS = 8
_LEAST_SLOPE = 0.05  # below which Newton's step is held back
_ENDLESS = 5000.0  # metres, half the cylinder's length
_SAME_PLACE = 1e-4  # metres
_DOWN = Vector(z=-1.0)


class _Approach(NamedTuple):
    point: Vector  # of the line
    residual: Scalar  # metres; zero if the search has found it


def around_torus(shape: Shape, start: Vector, end: Vector, one_sided: bool, alone: bool) -> Around:
    """`shape.x` is the tube's radius, and `shape.y` the ring's."""
    ring_radius = shape.y
    first, second = (approach.point for approach in _approaches(ring_radius, start, end))
    takes_first = flag(_square_distance(ring_radius, first) < _square_distance(ring_radius, second))
    is_allowed: Scalar = 1.0
    if one_sided:
        first_allowed, second_allowed = shape.on_side(first), shape.on_side(second)
        takes_first = where(first_allowed * second_allowed > 0.0, takes_first, first_allowed)
        is_allowed = maximum(first_allowed, second_allowed)
    near = choose(takes_first > 0.0, first, second)

    inwards = Vector(-near.x, -near.y).unit()
    tube = Placement(Matrix(inwards, _DOWN, inwards.cross(_DOWN)).transposed(), inwards * -ring_radius)
    cylinder = Shape(shape.x, shape.x, _ENDLESS, side_x=1.0, side_y=0.0, side_z=0.0)
    to_tube = tube.inverse()
    ends = to_tube.locate(start), to_tube.locate(end)
    may_wrap = is_allowed * meets_cylinder(cylinder, *ends, one_sided=True).may_wrap
    way = around_cylinder(cylinder, *ends, one_sided=True, alone=alone)
    return Around(may_wrap * way.wrapped, tube.locate(way.entry), tube.locate(way.exit), way.arc)


def is_ambiguous(shape: Shape, start: Vector, end: Vector) -> Scalar:
    """A flag: the line comes near the ring in several places, among which OpenSim may choose another."""
    first, second = _approaches(shape.y, start, end)
    doubt = (first.point - second.point).norm() + absolute(first.residual) + absolute(second.residual)
    return flag(doubt > _SAME_PLACE)


def _approaches(ring_radius: Scalar, start: Vector, end: Vector) -> tuple[_Approach, _Approach]:
    return _approach(ring_radius, start, end), _approach(ring_radius, end, start)


def _approach(ring_radius: Scalar, start: Vector, end: Vector) -> _Approach:
    """The point p, sought from the start along the direction n, at which p·n = 2R·dρ/du.

    R is the ring's radius, ρ the distance from its axis, and u that along the line. The point that is truly
    nearest to the ring has R in the place of 2R, but models are tuned to OpenSim's.
    """
    along = (end - start).unit()
    across_squared = along.x * along.x + along.y * along.y
    point = start
    residual: Scalar = 0.0
    for _ in range(_NEWTON_STEPS):
        per_rho = 1.0 / sqrt(point.x * point.x + point.y * point.y + 1e-18)
        rho_slope = (point.x * along.x + point.y * along.y) * per_rho
        residual = point.dot(along) - 2.0 * ring_radius * rho_slope
        slope = 1.0 - 2.0 * ring_radius * (across_squared - rho_slope * rho_slope) * per_rho
        step = residual * slope / maximum(slope * slope, _LEAST_SLOPE**2)
        longest = ring_radius + absolute(residual)
        point = point - along * clamp(step, -longest, longest)
    return _Approach(point, residual)


def _square_distance(ring_radius: Scalar, point: Vector) -> Scalar:
    outwards = Vector(point.x, point.y).norm() - ring_radius
    return outwards * outwards + point.z * point.z
