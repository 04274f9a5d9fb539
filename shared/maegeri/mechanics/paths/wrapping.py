"""One straight line wrapped around one surface, in the surface's own frame.

Where several ways round are possible, each shape chooses as OpenSim 4 does, because models are tuned to that.
"""

from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.ellipsoid import around_ellipsoid
from maegeri.mechanics.paths.round import around_cylinder, around_sphere
from maegeri.mechanics.paths.shape import Shape
from maegeri.mechanics.vectors import Vector
from maegeri.model.paths import Surface


class Wrapped(NamedTuple):
    wrapped: Scalar  # a flag; the rest counts only where it is 1
    mandatory: Scalar  # a flag: this line is to be wrapped in preference to any other
    entry: Vector
    exit: Vector
    arc: Scalar
    detour: Scalar  # what wrapping adds to the line's length


def wrap_line(
    surface: Surface, method: str, alone: bool, start: Vector, end: Vector, when: Scalar
) -> Wrapped:
    """`alone` says that the path has no other wrap."""
    variant = {"cylinder": alone, "sphere": None, "ellipsoid": method}[surface.shape]
    routine = _routine(surface.shape, surface.side != "all", variant)
    wrapped, mandatory, *places, arc, detour = routine(Shape.of(surface), *start, *end, when=when)
    return Wrapped(wrapped, mandatory, Vector(*places[:3]), Vector(*places[3:]), arc, detour)


@cache
def _routine(kind: str, one_sided: bool, variant: bool | str | None) -> Subroutine:
    around = {
        "cylinder": partial(around_cylinder, alone=bool(variant)),
        "sphere": around_sphere,
        "ellipsoid": partial(around_ellipsoid, method=str(variant)),
    }[kind]

    def wrap(shape: Shape, *ends: Scalar) -> list[Scalar]:
        start, end = Vector(*ends[:3]), Vector(*ends[3:])
        wrapped, mandatory, entry, leaving, arc = around(shape, start, end, one_sided)  # type: ignore[operator]
        detour = (entry - start).norm() + arc + (end - leaving).norm() - (end - start).norm()
        return [wrapped, mandatory * wrapped, *entry, *leaving, arc, detour]

    return Subroutine(wrap)
