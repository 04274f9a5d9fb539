"""Wrapping around cylinders and spheres."""

from maegeri.compiler.functions import absolute, flag, maximum, minimum, positive_atan2, sqrt, where
from maegeri.compiler.trace import Scalar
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
from maegeri.mechanics.vectors import Vector

_Z = Vector(z=1.0)
_ANY_AXIS = Vector(1e-12, 2e-12, 3e-12)  # decides the plane of a line through a sphere's very centre


def meets_cylinder(shape: Shape, start: Vector, end: Vector, one_sided: bool) -> Meeting:
    radius = shape.x
    a, b = Vector(start.x, start.y), Vector(end.x, end.y)
    is_cut = cuts(a, b, radius)
    is_caught, mandatory = _wrapped_to_side(shape, start, end, is_cut) if one_sided else (is_cut, is_cut)
    return Meeting(is_caught * outside(a, b, radius * radius), mandatory)


def around_cylinder(shape: Shape, start: Vector, end: Vector, one_sided: bool, alone: bool) -> Around:
    """The cylinder lies along z. Seen along that axis it is a circle, and the line runs from `a` to `b`."""
    radius = shape.x
    a, b = Vector(start.x, start.y), Vector(end.x, end.y)
    short_way = flag(a.cross(b).z > 0.0)  # a flag for anticlockwise
    sense = sign_of(_sense_on_side(shape, start, end, short_way) if one_sided else short_way)
    entry = tangent_point(a, radius, _Z, sense)
    leaving = tangent_point(b, radius, _Z, -sense)
    around = radius * _angle(entry, leaving, _Z, sense)

    entry_z, exit_z = _heights_in_plane(start, end, entry, leaving)
    within_length = flag(minimum(absolute(entry_z), absolute(exit_z)) <= shape.z)
    if not alone:  # OpenSim then slides both points until the whole path is a geodesic
        before = (entry - a).norm()
        after = (b - leaving).norm()
        pitch = (end.z - start.z) / (before + around + after)
        entry_z = start.z + pitch * before
        exit_z = end.z - pitch * after
    rise = exit_z - entry_z
    return Around(
        wrapped=within_length,
        entry=entry + _Z * entry_z,
        exit=leaving + _Z * exit_z,
        arc=sqrt(around * around + rise * rise),
    )


def _wrapped_to_side(shape: Shape, start: Vector, end: Vector, is_cut: Scalar) -> tuple[Scalar, Scalar]:
    """Flags for wrapped and for mandatory. A line that passes on the wrong side is wrapped too.

    Of two flags, the product is "and", the maximum is "or", and the absolute difference is "just one".
    """
    on_start, on_end = shape.on_side(start), shape.on_side(end)
    nearest = nearest_to_origin(Vector(start.x, start.y), Vector(end.x, end.y))
    passes_wrong = 1.0 - shape.on_side(start + (end - start) * nearest)
    both_ends_wrong = (1.0 - on_start) * (1.0 - on_end)
    one_end_wrong = absolute(on_start - on_end)
    wrapped = maximum(maximum(is_cut, both_ends_wrong), one_end_wrong * passes_wrong)
    return wrapped, is_cut * (1.0 - both_ends_wrong)


def _sense_on_side(shape: Shape, start: Vector, end: Vector, short_way: Scalar) -> Scalar:
    """A flag for anticlockwise: the way round whose tangent points lie on the chosen side."""

    def touches_side(point: Vector, sense: float) -> Scalar:
        return shape.on_side(tangent_point(Vector(point.x, point.y), shape.x, _Z, sense) + _Z * point.z)

    start_anti, start_clock = touches_side(start, 1.0), touches_side(start, -1.0)
    end_anti, end_clock = touches_side(end, -1.0), touches_side(end, 1.0)
    by_end = where(start_anti + end_anti + end_clock > 0.0, 1.0 - end_clock, 1.0 - short_way)
    return where(absolute(start_anti - start_clock) > 0.0, start_anti, by_end)


def _heights_in_plane(start: Vector, end: Vector, entry: Vector, leaving: Vector) -> tuple[Scalar, Scalar]:
    """The tangent points' z in the plane through the line that is level along the bisector of its ends."""
    a, b = Vector(start.x, start.y), Vector(end.x, end.y)
    rise = end.z - start.z
    across = b.unit() - a.unit()
    pitch = rise / ((b - a).dot(across) + 1e-20)
    entry_z, exit_z = (start.z + pitch * (point - a).dot(across) for point in (entry, leaving))
    return (
        where(absolute(end.z - entry_z) < absolute(rise), entry_z, start.z),
        where(absolute(exit_z - start.z) < absolute(rise), exit_z, end.z),
    )


def meets_sphere(shape: Shape, start: Vector, end: Vector, one_sided: bool) -> Meeting:
    radius = shape.x
    mandatory = maximum(shape.on_side(start), shape.on_side(end)) if one_sided else 0.0
    return Meeting(cuts(start, end, radius) * outside(start, end, radius * radius), mandatory)


def around_sphere(shape: Shape, start: Vector, end: Vector, one_sided: bool) -> Around:
    radius = shape.x
    axis = (start.cross(end) + _ANY_AXIS).unit()
    sense: Scalar = 1.0  # the short way
    if one_sided:
        on_start, on_end = shape.on_side(start), shape.on_side(end)
        reach = tangent_point(start, radius, axis, -1.0) - start + tangent_point(end, radius, axis, 1.0) - end
        sense = where(on_start * on_end > 0.0, 1.0, sign_of(flag(reach.dot(shape.side) < 0.0)))
    entry = tangent_point(start, radius, axis, sense)
    leaving = tangent_point(end, radius, axis, -sense)
    return Around(1.0, entry, leaving, arc=radius * _angle(entry, leaving, axis, sense))


def _angle(entry: Vector, leaving: Vector, axis: Vector, sense: Scalar) -> Scalar:
    # Where a line just grazes, rounding must not turn no angle into a full circle.
    sine, cosine = sense * entry.cross(leaving).dot(axis), entry.dot(leaving)
    return positive_atan2(where(absolute(sine) < 1e-2 * cosine, absolute(sine), sine), cosine)
