"""Wrapping around cylinders and spheres."""

from maegeri.compiler.functions import absolute, flag, maximum, minimum, positive_atan2, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.shape import (
    Around,
    Shape,
    cuts,
    nearest_to_origin,
    outside,
    sign_of,
    tangent_point,
)
from maegeri.mechanics.vectors import Vector

_Z = Vector(z=1.0)


def around_cylinder(shape: Shape, start: Vector, end: Vector, one_sided: bool, alone: bool) -> Around:
    radius, a, b = shape.x, Vector(start.x, start.y), Vector(end.x, end.y)
    wrapped = mandatory = cuts(a, b, radius)
    anticlockwise = flag(a.cross(b).z > 0.0)
    if one_sided:
        # A line that passes on the wrong side is wrapped too.
        on_start, on_end = shape.on_side(start), shape.on_side(end)
        passes_wrong = 1.0 - shape.on_side(start + (end - start) * nearest_to_origin(a, b))
        both_wrong = (1.0 - on_start) * (1.0 - on_end)
        wrapped = maximum(maximum(mandatory, both_wrong), absolute(on_start - on_end) * passes_wrong)
        mandatory = mandatory * (1.0 - both_wrong)
        anticlockwise = _sense_on_side(shape, start, end, anticlockwise)
    sense = sign_of(anticlockwise)
    entry, leaving = tangent_point(a, radius, _Z, sense), tangent_point(b, radius, _Z, -sense)
    around = radius * _angle(entry, leaving, _Z, sense)

    entry_z, exit_z = _heights_in_plane(start, end, entry, leaving)
    within_length = flag(minimum(absolute(entry_z), absolute(exit_z)) <= shape.z)
    if not alone:  # OpenSim then slides both points until the whole path is a geodesic
        before, after = (entry - a).norm(), (b - leaving).norm()
        pitch = (end.z - start.z) / (before + around + after)
        entry_z, exit_z = start.z + pitch * before, end.z - pitch * after
    arc = sqrt(around * around + (exit_z - entry_z) * (exit_z - entry_z))
    wrapped = wrapped * outside(a, b, radius * radius) * within_length
    return wrapped, mandatory, entry + _Z * entry_z, leaving + _Z * exit_z, arc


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
    a, b, rise = Vector(start.x, start.y), Vector(end.x, end.y), end.z - start.z
    across = b.unit() - a.unit()
    pitch = rise / ((b - a).dot(across) + 1e-20)
    entry_z, exit_z = (start.z + pitch * (point - a).dot(across) for point in (entry, leaving))
    return (
        where(absolute(end.z - entry_z) < absolute(rise), entry_z, start.z),
        where(absolute(exit_z - start.z) < absolute(rise), exit_z, end.z),
    )


def around_sphere(shape: Shape, start: Vector, end: Vector, one_sided: bool) -> Around:
    radius, axis = shape.x, (start.cross(end) + Vector(1e-12, 2e-12, 3e-12)).unit()
    sense: Scalar = 1.0  # the short way
    mandatory: Scalar = 0.0
    if one_sided:
        on_start, on_end = shape.on_side(start), shape.on_side(end)
        reach = tangent_point(start, radius, axis, -1.0) - start + tangent_point(end, radius, axis, 1.0) - end
        sense = where(on_start * on_end > 0.0, 1.0, sign_of(flag(reach.dot(shape.side) < 0.0)))
        mandatory = maximum(on_start, on_end)
    entry, leaving = tangent_point(start, radius, axis, sense), tangent_point(end, radius, axis, -sense)
    wrapped = cuts(start, end, radius) * outside(start, end, radius * radius)
    return wrapped, mandatory, entry, leaving, radius * _angle(entry, leaving, axis, sense)


def _angle(entry: Vector, leaving: Vector, axis: Vector, sense: Scalar) -> Scalar:
    # Where a line just grazes, rounding must not turn no angle into a full circle.
    sine, cosine = sense * entry.cross(leaving).dot(axis), entry.dot(leaving)
    return positive_atan2(where(absolute(sine) < 1e-2 * cosine, absolute(sine), sine), cosine)
