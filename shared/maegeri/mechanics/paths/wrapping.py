"""One straight line wrapped around one surface, in the surface's own frame.

Where several ways round are possible, each shape chooses as OpenSim 4 does, because models are tuned to that.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.ellipsoid import around_ellipsoid
from maegeri.mechanics.paths.round import around_cylinder, around_sphere
from maegeri.mechanics.paths.shape import Around, Shape
from maegeri.mechanics.paths.torus import around_torus
from maegeri.mechanics.vectors import Vector
from maegeri.model.paths import Surface


class Wrapped(NamedTuple):
    around: Around
    detour: Scalar  # what wrapping adds to the line's length


def wrap_line(
    surface: Surface, method: str, alone: bool, start: Vector, end: Vector, when: Scalar
) -> Wrapped:
    """`alone` says that the path has no other wrap."""
    one_sided = surface.side != "all"
    match surface.shape:
        case "cylinder":
            routine = _routine(around_cylinder, one_sided=one_sided, alone=alone)
        case "ellipsoid":
            routine = _routine(around_ellipsoid, one_sided=one_sided, method=method)
        case "sphere":
            routine = _routine(around_sphere, one_sided=one_sided)
        case "torus":
            routine = _routine(around_torus, one_sided=one_sided, alone=alone)
    *around, detour = routine(Shape.of(surface), *start, *end, when=when)
    return Wrapped(Around.from_flat(around), detour)


@cache
def _routine(find_way: Callable[..., Around], **choices: bool | str) -> Subroutine:
    """All wraps of one shape and with the same choices share their machine code."""
    return Subroutine(partial(_wrap, partial(find_way, **choices)))


def _wrap(find_way: Callable[[Shape, Vector, Vector], Around], shape: Shape, *ends: Scalar) -> list[Scalar]:
    start, end = Vector(*ends[:3]), Vector(*ends[3:])
    way = find_way(shape, start, end)
    wrapped_length = (way.entry - start).norm() + way.arc + (end - way.exit).norm()
    detour = wrapped_length - (end - start).norm()
    return [*way._replace(mandatory=way.mandatory * way.wrapped).flat(), detour]
