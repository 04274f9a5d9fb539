"""The smooth curves of De Groote, Kinney, Rao and Fregly (2016), with OpenSim's constants."""

import math
from dataclasses import dataclass
from typing import ClassVar

from maegeri.compiler.functions import asinh, exp, tanh
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.muscles.law import Law, shared_constants
from maegeri.model.hill import DeGrooteFregly

# Each bell has a height, a centre, and a width that is linear in the length.
_BELLS = (
    (0.8150671134243542, 1.055033428970575, 0.162384573599574, 0.063303448465465),
    (0.433004984392647, 0.716775413397760, -0.029947116970696, 0.200356847296188),
    (0.1, 1.0, 0.353553390593274, 0.0),
)
_D1, _D2, _D3, _D4 = -0.3211346127989808, -8.149, -0.374, 0.8825327733249912
_PASSIVE_SHAPE, _PASSIVE_ZERO = 4.0, 0.2
_TENDON_SCALE = 0.2


@dataclass(frozen=True)
class DeGrooteFreglyLaw(Law):
    only_pulls: ClassVar[bool] = False

    smoothing: Scalar
    per_active_width: Scalar
    passive_growth: Scalar
    passive_offset: Scalar
    passive_scale: Scalar
    tendon_growth: Scalar

    @staticmethod
    def of(muscle: DeGrooteFregly) -> "DeGrooteFreglyLaw":
        growth = _PASSIVE_SHAPE / muscle.passive_strain
        offset = math.exp(growth * (_PASSIVE_ZERO - 1))
        return DeGrooteFreglyLaw(
            *shared_constants(muscle, muscle.damping),
            muscle.activation_smoothing,
            1 / muscle.active_width,
            growth,
            offset,
            muscle.passive_force / (math.exp(_PASSIVE_SHAPE) - offset),
            math.log(1 + 1 / _TENDON_SCALE) / muscle.tendon_strain,
        )

    def activation_rate(self, activation: Scalar, excitation: Scalar) -> Scalar:
        slowing, rising = 0.5 + 1.5 * activation, 0.5 + 0.5 * tanh(self.smoothing * (excitation - activation))
        return rising * self.rise_rate / slowing + (1.0 - rising) * self.fall_rate * slowing

    def active(self, length: Scalar) -> Scalar:
        x = 1.0 + (length - 1.0) * self.per_active_width
        distances = [(x - centre) / (width + widening * x) for _, centre, width, widening in _BELLS]
        return sum(bell[0] * exp(-0.5 * z * z) for bell, z in zip(_BELLS, distances, strict=True))

    def passive(self, length: Scalar) -> Scalar:
        return self.passive_scale * (exp(self.passive_growth * (length - 1.0)) - self.passive_offset)

    def tendon(self, strain: Scalar) -> Scalar:
        return _TENDON_SCALE * (exp(self.tendon_growth * strain) - 1.0)

    def velocity_gain(self, velocity: Scalar, activation: Scalar) -> Scalar:
        return _D1 * asinh(_D2 * velocity + _D3) + (_D4 - 1.0)
