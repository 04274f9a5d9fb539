"""The point of an ellipsoid's surface that is nearest to a given one."""

from maegeri.compiler.functions import absolute, maximum, minimum, sqrt, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.shape import Shape
from maegeri.mechanics.vectors import ZERO, Vector

_NEWTON_STEPS = 4
_LAYER = 1e-4  # of the least radius
_ON_PLANE = 1e-12  # metres


def on_unit_scale(shape: Shape, point: Vector) -> Vector:
    """Where the point is once the ellipsoid is squeezed into a unit sphere."""
    return point.scaled(Vector(1.0 / shape.x, 1.0 / shape.y, 1.0 / shape.z))


def nearest_on_surface(shape: Shape, point: Vector, flat: Vector = ZERO) -> Vector:
    """The nearest point of the surface, or of its section square to the axis that `flat` flags."""
    return Vector(*_project(shape, *point, *flat))


@Subroutine
def _project(shape: Shape, *values: Scalar) -> list[Scalar]:
    """It is found for the point's mirror image in the positive octant, and mirrored back.

    Across a plane of symmetry the nearest point can flip. As in OpenSim, it slides over within a thin layer.
    """
    point, flat = Vector(*values[:3]), Vector(*values[3:])
    layer = _LAYER * shape.least_radius
    distances = [sqrt(p * p + layer * layer) for p in point]  # from those planes, and never zero
    image = Vector(*(distance * (1.0 - is_flat) for distance, is_flat in zip(distances, flat, strict=True)))
    # Exactly on an axis of a section, OpenSim takes the positive side.
    on_axis = flat.x + flat.y + flat.z + 1e-6
    sides = [where(absolute(p) < _ON_PLANE, on_axis, p / d) for p, d in zip(point, distances, strict=True)]
    foot = _foot_in_octant(shape.radii, image, flat)
    return list(foot.scaled(Vector(*sides)).unit().scaled(shape.radii))


def _foot_in_octant(radii: Vector, point: Vector, flat: Vector) -> Vector:
    """The nearest point u, on the unit scale: uᵢ = aᵢpᵢ/(t + aᵢ²) for the radii a, at the t where |u| = 1.

    Newton's method on 1/|u| = 1 rises to that t, from the largest at which any one uᵢ is 1.
    """
    # A flat axis has no part in it, so it is given a square too large to be the least.
    x, y, z = (radius * radius + is_flat for radius, is_flat in zip(radii, flat, strict=True))
    least_square = minimum(x, minimum(y, z))
    # Counting t from −least_square keeps the digits of a tiny t + a².
    excess = Vector(x - least_square, y - least_square, z - least_square)
    numerator = point.scaled(radii)
    bounds = Vector(*map(absolute, numerator)) - excess
    t = maximum(bounds.x, maximum(bounds.y, bounds.z))
    for _ in range(_NEWTON_STEPS + 1):  # the last pass only finds u at the final t
        per_denominator = Vector(*(1.0 / (t + part) for part in excess))
        u = numerator.scaled(per_denominator)
        t = t + (u.norm() - 1.0) * u.dot(u) / u.dot(u.scaled(per_denominator))
    return u
