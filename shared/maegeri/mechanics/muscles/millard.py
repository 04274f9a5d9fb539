"""The curves of Millard and others (2013): chains of rounded corners, looked up in tables."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from maegeri.compiler.subroutine import Table, interpolate
from maegeri.compiler.trace import Scalar
from maegeri.errors import Fault, InputError
from maegeri.mechanics.muscles.law import Law, shared_constants
from maegeri.model.hill import ActiveCurve, Millard, PassiveCurve, TendonCurve, VelocityCurve

_SIZE = 1025
_MARGIN = 2  # cells beyond each end of a curve, where it is straight
_U = np.linspace(0, 1, 2049)
# The Bernstein weights of a quintic Bézier curve whose inner control points come in equal pairs. Powers are
# written as products, which have the same bits on every processor.
_WEIGHTS = [
    sum(math.comb(5, k) * np.prod([_U] * k + [1 - _U] * (5 - k), axis=0) for k in ks)
    for ks in ((0,), (1, 2), (3, 4), (5,))
]

Knot = tuple[float, float, float]
"""x, y and slope."""
Tabulated = tuple[Table, float, float]
"""The table, and the a and b with which a·x + b is x's place in it."""


@dataclass(frozen=True)
class MillardLaw(Law):
    active_table: Any
    active_scale: Scalar
    active_shift: Scalar
    passive_table: Any
    passive_scale: Scalar
    passive_shift: Scalar
    tendon_table: Any
    tendon_scale: Scalar
    tendon_shift: Scalar
    velocity_table: Any
    velocity_scale: Scalar
    velocity_shift: Scalar

    @staticmethod
    def of(muscle: Millard) -> "MillardLaw":
        shared = shared_constants(muscle, muscle.damping, muscle.max_pennation, muscle.active_curve.shortest)
        try:
            curves = (
                _active(muscle.active_curve),
                _passive(muscle.passive_curve),
                _tendon(muscle.tendon_curve),
                _velocity(muscle.velocity_curve),
            )
        except (ValueError, ZeroDivisionError):
            message = (
                f"A curve of '{muscle.name}' has slopes that do not fit its points, and would fold back."
            )
            raise InputError([Fault("model", message)]) from None
        return MillardLaw(*shared, *curves[0], *curves[1], *curves[2], *curves[3])

    def active(self, length: Scalar) -> Scalar:
        return interpolate(self.active_table, _SIZE, self.active_scale * length + self.active_shift)

    def passive(self, length: Scalar) -> Scalar:
        return interpolate(self.passive_table, _SIZE, self.passive_scale * length + self.passive_shift)

    def tendon(self, strain: Scalar) -> Scalar:
        return interpolate(self.tendon_table, _SIZE, self.tendon_scale * strain + self.tendon_shift)

    def velocity_gain(self, velocity: Scalar, activation: Scalar) -> Scalar:
        return interpolate(self.velocity_table, _SIZE, self.velocity_scale * velocity + self.velocity_shift)


@lru_cache(maxsize=256)
def _active(curve: ActiveCurve) -> Tabulated:
    shoulder = 0.05  # half the width of the plateau
    transition_force = 1 - curve.shallow_slope * (1 - shoulder - curve.transition)
    steep_slope = 1.25 * transition_force / (curve.transition - curve.shortest)
    knots = [
        (curve.shortest, curve.minimum, 0.0),
        ((curve.shortest + curve.transition) / 2, transition_force / 2, steep_slope),
        ((curve.transition + 1 - shoulder) / 2, (transition_force + 1) / 2, curve.shallow_slope),
        (1.0, 1.0, 0.0),
        ((1 + shoulder + curve.longest) / 2, 0.5, -1 / (curve.longest - 1 - 2 * shoulder)),
        (curve.longest, curve.minimum, 0.0),
    ]
    return _tabulate(knots, [1.0] * 5)


@lru_cache(maxsize=256)
def _passive(curve: PassiveCurve) -> Tabulated:
    span = curve.strain - curve.slack_strain
    stiffness = curve.final_stiffness
    foot = 0.1 * min(1 / stiffness, span)
    knots = [
        (1 + curve.slack_strain, 0.0, 0.0),
        (1 + curve.slack_strain + foot, curve.low_stiffness * foot / 2, curve.low_stiffness),
        (1 + curve.strain, 1.0, stiffness),
    ]
    return _tabulate(knots, [curve.curviness] * 2)


@lru_cache(maxsize=256)
def _tendon(curve: TendonCurve) -> Tabulated:
    stiffness = curve.final_stiffness
    toe, half_toe = (curve.strain - (1 - share * curve.toe_force) / stiffness for share in (1, 0.5))
    foot = toe / 10
    knots = [
        (0.0, 0.0, 0.0),
        ((foot + half_toe) / 2, curve.toe_force / 4, curve.toe_force / 2 / (half_toe - foot)),
        (toe, curve.toe_force, stiffness),
    ]
    return _tabulate(knots, [curve.curviness] * 2)


@lru_cache(maxsize=256)
def _velocity(curve: VelocityCurve) -> Tabulated:
    """Less one, which keeps the digits of small velocities."""
    gain = curve.max_eccentric_force - 1
    knots = [
        (-1.0, -1.0, curve.concentric_end_slope),
        (-0.9, 0.05 * (curve.concentric_slope + curve.concentric_end_slope) - 1, curve.concentric_slope),
        (0.0, 0.0, curve.isometric_slope),
        (0.9, gain - 0.05 * (curve.eccentric_slope + curve.eccentric_end_slope), curve.eccentric_slope),
        (1.0, gain, curve.eccentric_end_slope),
    ]
    return _tabulate(knots, [curve.concentric_curviness] * 2 + [curve.eccentric_curviness] * 2)


def _tabulate(knots: list[Knot], curviness: list[float]) -> Tabulated:
    """Between two knots the curve rounds the corner at which their tangents meet."""
    pieces = []
    for (x0, y0, slope0), (x1, y1, slope1), roundness in zip(knots, knots[1:], curviness, strict=False):
        parallel = abs(slope0 - slope1) < 1e-8
        x = (x0 + x1) / 2 if parallel else (y1 - y0 - x1 * slope1 + x0 * slope0) / (slope0 - slope1)
        ends, corner = np.array([[x0, y0], [x1, y1]]), np.array([x, y1 + (x - x1) * slope1])
        inner = ends + (0.1 + 0.8 * roundness) * (corner - ends)
        pieces.append(sum(map(np.outer, _WEIGHTS, (ends[0], *inner, ends[1])))[:-1])  # type: ignore[index]
    (first, first_y, first_slope), (last, last_y, last_slope) = knots[0], knots[-1]
    curve = np.vstack(
        [(first - 1, first_y - first_slope), *pieces, (last, last_y), (last + 1, last_y + last_slope)]
    )
    if (np.diff(curve[:, 0]) <= 0).any():
        raise ValueError
    scale = (_SIZE - 1 - 2 * _MARGIN) / (last - first)
    shift = _MARGIN - scale * first
    return Table(np.interp((np.arange(_SIZE) - shift) / scale, *curve.T)), scale, shift
