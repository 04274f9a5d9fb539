"""One straight line wrapped around one surface, in the surface's own frame.

Where several ways round are possible, each shape chooses as OpenSim 4 does, because models are tuned to that.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.ellipsoid import around_ellipsoid, meets_ellipsoid
from maegeri.mechanics.paths.round import around_cylinder, around_sphere, meets_cylinder, meets_sphere
from maegeri.mechanics.paths.shape import Around, Meeting, Shape
from maegeri.mechanics.paths.torus import around_torus
from maegeri.mechanics.vectors import Vector
from maegeri.model.paths import Surface


class Wrapped(NamedTuple):
    around: Around
    mandatory: Scalar  # a flag, as in `Meeting`
    detour: Scalar  # what wrapping adds to the line's length


def wrap_line(
    surface: Surface, method: str, alone: bool, start: Vector, end: Vector, when: Scalar
) -> Wrapped:
    """`alone` says that the path has no other wrap."""
    one_sided = surface.side != "all"
    meets: Subroutine | None = None  # a torus has no cheap test
    match surface.shape:
        case "cylinder":
            meets = _routine(_meeting, meets_cylinder, one_sided=one_sided)
            wraps = _routine(_wrap, around_cylinder, one_sided=one_sided, alone=alone)
        case "ellipsoid":
            meets = _routine(_meeting, meets_ellipsoid)
            wraps = _routine(_wrap, around_ellipsoid, one_sided=one_sided, method=method)
        case "sphere":
            meets = _routine(_meeting, meets_sphere, one_sided=one_sided)
            wraps = _routine(_wrap, around_sphere, one_sided=one_sided)
        case "torus":
            wraps = _routine(_wrap, around_torus, one_sided=one_sided, alone=alone)
    shape = Shape.of(surface)
    may_wrap, mandatory = meets(shape, *start, *end, when=when) if meets else (when, 0.0)
    *around, detour = wraps(shape, *start, *end, when=may_wrap)
    return Wrapped(Around.from_flat(around), mandatory, detour)


@cache
def _routine(
    adapter: Callable[..., list[Scalar]], of_shape: Callable[..., object], **choices: bool | str
) -> Subroutine:
    """All wraps of one shape and with the same choices share their machine code."""
    return Subroutine(partial(adapter, partial(of_shape, **choices)))


def _meeting(meets: Callable[[Shape, Vector, Vector], Meeting], shape: Shape, *ends: Scalar) -> list[Scalar]:
    return list(meets(shape, Vector(*ends[:3]), Vector(*ends[3:])))


def _wrap(find_way: Callable[[Shape, Vector, Vector], Around], shape: Shape, *ends: Scalar) -> list[Scalar]:
    start, end = Vector(*ends[:3]), Vector(*ends[3:])
    way = find_way(shape, start, end)
    wrapped_length = (way.entry - start).norm() + way.arc + (end - way.exit).norm()
    return [*way.flat(), wrapped_length - (end - start).norm()]
