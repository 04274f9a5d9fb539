"""A joint as a series of moves, each about or along one axis. All in SI units."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from maegeri.compiler.functions import atan2, maximum, polynomial, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.driven import Driven
from maegeri.mechanics.vectors import IDENTITY, ZERO, Matrix, Vector, rotation
from maegeri.model.curves import Curve
from maegeri.model.skeleton import Axis, Joint

_DEGREE = math.pi / 180
_ATAN_SERIES = [(-1) ** k / (2 * k + 1) for k in range(10)]  # atan(t)/t in t²
_SERIES_HOLDS = 0.02  # up to this t², it is exact in double precision


class Move(NamedTuple):
    """By `displacement`, it turns about a vector or slides along one. The other is `ZERO`."""

    turn: Vector
    slide: Vector
    displacement: Driven

    def reversed(self) -> "Move":
        if self.turn is ZERO:
            return self._replace(slide=self.slide * -1.0)
        return self._replace(turn=self.turn * -1.0)


def joint_moves(joint: Joint, driven: Callable[[Curve, float], Driven]) -> list[Move]:
    """From the joint's frame in the parent to that in the child. `driven` is `Tree.driven`."""
    slides = [Move(ZERO, direction(axis), driven(axis, 1.0)) for axis in joint.translations]
    turns = [Move(direction(axis), ZERO, driven(axis, _DEGREE)) for axis in joint.rotations]
    if joint.ellipsoid:
        slides = _slides_to(partial(_on_ellipsoid, Vector(*joint.ellipsoid)), turns)
    if joint.arc is not None:
        slides = _slides_to(partial(_end_of_arc, joint.arc), turns)
    moves = [*slides, *turns]
    if joint.winging:
        hinge = joint.winging.rotation
        to_hinge = Move(ZERO, Vector(*joint.winging.location), Driven.constant(1.0))
        moves += [to_hinge, Move(direction(hinge), ZERO, driven(hinge, _DEGREE)), to_hinge.reversed()]
    return [move.reversed() for move in reversed(moves)] if joint.reverse else moves


def direction(axis: Axis) -> Vector:
    return unit_vector(axis.axis)


def unit_vector(components: Sequence[float]) -> Vector:
    """Of a direction that a model gives, which may be searched."""
    vector = Vector(*components)
    is_known = all(isinstance(x, int | float) for x in components)
    return vector * (1 / math.hypot(*components)) if is_known else vector.unit()


def _slides_to(place: Callable[[Matrix], Vector], turns: Sequence[Move]) -> list[Move]:
    """Along x, y and z, to the `place` that goes with the joint's whole rotation."""

    def distance(axis: Vector, *angles: Scalar) -> Scalar:
        turned = IDENTITY
        for move, angle in zip(turns, angles, strict=True):
            turned = turned @ rotation(move.turn, angle)
        return place(turned).dot(axis)

    angles = [move.displacement for move in turns]
    return [Move(ZERO, axis, Driven.of(partial(distance, axis), angles)) for axis in IDENTITY]


def _on_ellipsoid(radii: Vector, turned: Matrix) -> Vector:
    return turned.times(IDENTITY.z).scaled(radii)


def _end_of_arc(length: Scalar, turned: Matrix) -> Vector:
    """The chord of an arc halves the angle θ between its tangents, the two y axes."""
    tangent = turned.times(IDENTITY.y)
    t_squared = (1.0 - tangent.y) / (1.0 + tangent.y)  # t = tan(θ/2)
    t = sqrt(maximum(t_squared, _SERIES_HOLDS))
    # The series keeps the derivatives finite where the arc is straight.
    atan_over_t = where(t_squared < _SERIES_HOLDS, polynomial(_ATAN_SERIES, t_squared), atan2(t, 1.0) / t)
    return (tangent + IDENTITY.y) * (0.5 * length / atan_over_t)
