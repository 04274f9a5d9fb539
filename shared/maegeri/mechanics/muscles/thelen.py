"""The curves of Thelen (2003), with OpenSim's straight continuations of the force-velocity curve."""

import math
from dataclasses import dataclass

from maegeri.compiler.functions import clamp, exp, maximum, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.muscles.law import Law, shared_constants
from maegeri.model.hill import Thelen

_TOE_FORCE, _TOE_SHAPE = 0.33, 3.0


@dataclass(frozen=True)
class ThelenLaw(Law):
    active_decay: Scalar
    passive_growth: Scalar
    passive_scale: Scalar
    toe_strain: Scalar
    toe_growth: Scalar
    linear_stiffness: Scalar
    isometric_slope: Scalar  # of shortening; lengthening starts twice as steeply
    eccentric_bend: Scalar
    straight_from: Scalar  # the velocity beyond which lengthening force rises linearly

    @staticmethod
    def of(muscle: Thelen) -> "ThelenLaw":
        # The toe ends where its slope is that of the line which reaches the maximal force at `tendon_strain`.
        toe_slope = _TOE_FORCE * _TOE_SHAPE / -math.expm1(-_TOE_SHAPE)  # times the toe's strain
        toe_strain = muscle.tendon_strain * toe_slope / (toe_slope + 1 - _TOE_FORCE)
        slope, most = 1 + 1 / muscle.velocity_shape, muscle.max_eccentric_force
        bend, straight_force = 2 * slope / (most - 1), muscle.extrapolation_threshold * most
        return ThelenLaw(
            *shared_constants(muscle, 0.0, muscle.max_pennation),
            -1 / muscle.active_shape,
            muscle.passive_shape / muscle.passive_strain,
            1 / math.expm1(min(muscle.passive_shape, 80)),
            toe_strain,
            _TOE_SHAPE / toe_strain,
            toe_slope / toe_strain,
            slope,
            bend,
            (straight_force - 1) / (bend * (most - straight_force)),
        )

    def active(self, length: Scalar) -> Scalar:
        return exp(self.active_decay * (length - 1.0) * (length - 1.0))

    def passive(self, length: Scalar) -> Scalar:
        return self.passive_scale * (exp(self.passive_growth * maximum(length - 1.0, 0.0)) - 1.0)

    def tendon(self, strain: Scalar) -> Scalar:
        toe = exp(self.toe_growth * clamp(strain, 0.0, self.toe_strain)) - 1.0
        beyond = maximum(strain - self.toe_strain, 0.0)
        return _TOE_FORCE / math.expm1(_TOE_SHAPE) * toe + self.linear_stiffness * beyond

    def velocity_gain(self, velocity: Scalar, activation: Scalar) -> Scalar:
        v = velocity * (1.0 / (0.25 + 0.75 * activation))
        slope = where(v < 0.0, self.isometric_slope, 2.0 * self.isometric_slope)
        bend = where(v < 0.0, 1.0 - self.isometric_slope, self.eccentric_bend)
        curved = clamp(v, -1.0, self.straight_from)
        flattening = 1.0 / (1.0 + bend * curved)
        return slope * flattening * (curved + flattening * (v - curved))
