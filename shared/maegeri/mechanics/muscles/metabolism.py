"""The rate at which a muscle uses energy, by three published models. See docs/explanation/physics.md.

Umberger's and Bhargava's are in the forms of OpenSim's probes at their default settings. A rate is in watts,
and a heat in watts per kilogram of muscle.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic import model_validator

from maegeri.compiler.functions import maximum, minimum, polynomial, power, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.documents import Document
from maegeri.mechanics.muscles.muscle import MuscleForce, MuscleReading
from maegeri.model.values import Fraction

MetabolicModel = Literal["wang", "umberger", "bhargava"]
_BASAL: dict[MetabolicModel, float] = {"wang": 1.51, "umberger": 1.2, "bhargava": 1.2}  # W per kg of the body
_DENSITY = 1059.7  # kg/m³
_SPECIFIC_TENSION = 0.25e6  # Pa
_LEAST_HEAT = 1.0  # that a muscle gives off even at rest
_AEROBIC = 1.5  # Umberger's factor for work that is sustained
_SHORTENING_HEAT = 0.25  # of the fibre's force times its speed, in Bhargava's model and Wang's
# sin(πx/2)/x and 1 − cos(πx/2) as series in x², good to 0.00003 from 0 to 1 at a third of the cost.
_SINE = [(-1) ** k * (math.pi / 2) ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(5)]
_VERSINE = [0.0, *(-((-1) ** k) * (math.pi / 2) ** (2 * k) / math.factorial(2 * k) for k in range(1, 5))]


class _Tissue(NamedTuple):
    mass: Scalar  # kg
    slow_share: Scalar
    per_optimal_length: Scalar  # 1/m
    max_velocity: Scalar  # optimal lengths per second


class _Contraction(NamedTuple):
    excitation: Scalar
    activation: Scalar
    fiber_length: Scalar  # m
    fiber_speed: Scalar  # m/s, positive as it lengthens
    fiber_force: Scalar  # N, along the fibre
    active_force: Scalar  # N, the part of that which activation makes
    force_length: Scalar  # the active force-length factor


class _Recruited(NamedTuple):
    """The shares of a muscle that are at work. Slow fibres are recruited first."""

    slow: Scalar
    fast: Scalar


class Metabolism(Document):
    """How the muscles' metabolic rates are computed. A model's name alone may stand for it."""

    model: MetabolicModel = "wang"
    """The published model of muscle energetics: `wang` (2012), `umberger` (2003) or `bhargava` (2004)."""

    slow_share: Fraction = 0.5
    """The share of every muscle that is slow-twitch fibres, from 0 to 1."""

    @model_validator(mode="before")
    @classmethod
    def _model_alone(cls, data: Any) -> Any:
        return {"model": data.lower()} if isinstance(data, str) else data

    @property
    def basal_rate(self) -> float:
        """Watts per kilogram of the body, beside those of its muscles."""
        return _BASAL[self.model]

    def rate(self, force: MuscleForce, excitation: Scalar, reading: MuscleReading) -> Scalar:
        muscle = force.muscle
        tissue = _Tissue(
            mass=muscle.max_force / _SPECIFIC_TENSION * _DENSITY * muscle.optimal_fiber_length,
            slow_share=self.slow_share,
            per_optimal_length=1 / muscle.optimal_fiber_length,
            max_velocity=force.max_velocity,
        )
        fiber = force.fiber_forces(reading)
        contraction = _Contraction(
            excitation,
            reading.activation,
            reading.fiber_length,
            reading.fiber_speed,
            fiber.total,
            fiber.active,
            # Reading its curve costs as much as all the rest, and only Umberger's model needs it.
            force.force_length(reading.fiber_length) if self.model == "umberger" else 1.0,
        )
        [watts] = _ROUTINES[self.model](tissue, *contraction)
        return watts


def _wang(tissue: _Tissue, now: _Contraction) -> Scalar:
    """Wang, Hamner, Delp and Koltun (2012): Bhargava's heats, and no credit for negative work."""
    heat = _activation_heat(tissue, now.excitation) + _maintenance_heat(tissue, now.activation, now)
    shortening = maximum(-now.fiber_speed, 0.0)
    force = _SHORTENING_HEAT * now.fiber_force + maximum(now.active_force, 0.0)
    return tissue.mass * heat + force * shortening


def _bhargava(tissue: _Tissue, now: _Contraction) -> Scalar:
    """Bhargava, Pandy and Anderson (2004)."""
    heat = _activation_heat(tissue, now.excitation) + _maintenance_heat(tissue, now.excitation, now)
    shortening = _SHORTENING_HEAT * now.fiber_force * maximum(-now.fiber_speed, 0.0)
    return _with_work(tissue, tissue.mass * heat + shortening, -now.active_force * now.fiber_speed)


def _umberger(tissue: _Tissue, now: _Contraction) -> Scalar:
    """Umberger, Gerritsen and Martin (2003), with the changes of Uchida and others (2016)."""
    drive = where(now.excitation > now.activation, now.excitation, 0.5 * (now.excitation + now.activation))
    recruited = _recruited(tissue, now.excitation)
    slow = (recruited.slow + 1e-12) / (recruited.slow + recruited.fast + 1e-12)  # all slow, at rest
    fast = 1.0 - slow
    overlap = where(now.fiber_length * tissue.per_optimal_length > 1.0, now.force_length, 1.0)
    activation_and_maintenance = power(drive, 0.6) * (128.0 * fast + 25.0) * (0.4 + 0.6 * overlap)

    velocity = now.fiber_speed * tissue.per_optimal_length
    alpha_slow = 100.0 / (tissue.max_velocity / 2.5)
    alpha_fast = 153.0 / tissue.max_velocity
    concentric = slow * minimum(-alpha_slow * velocity, 100.0) - fast * alpha_fast * velocity
    eccentric = 4.0 * alpha_slow * velocity
    of_velocity = overlap * where(velocity > 0.0, drive * eccentric, drive * drive * concentric)

    heat = _AEROBIC * (activation_and_maintenance + of_velocity)
    return _with_work(tissue, tissue.mass * heat, -maximum(now.active_force, 0.0) * now.fiber_speed)


def _recruited(tissue: _Tissue, level: Scalar) -> _Recruited:
    return _Recruited(
        slow=tissue.slow_share * level * polynomial(_SINE, level * level),
        fast=(1.0 - tissue.slow_share) * polynomial(_VERSINE, level * level),
    )


def _activation_heat(tissue: _Tissue, level: Scalar) -> Scalar:
    recruited = _recruited(tissue, level)
    return 40.0 * recruited.slow + 133.0 * recruited.fast


def _maintenance_heat(tissue: _Tissue, level: Scalar, now: _Contraction) -> Scalar:
    recruited = _recruited(tissue, level)
    length = now.fiber_length * tissue.per_optimal_length
    overlap = maximum(minimum(maximum(length, 0.5), 3.0 - 2.0 * length), 0.0)
    return overlap * (74.0 * recruited.slow + 111.0 * recruited.fast)


def _with_work(tissue: _Tissue, heat_rate: Scalar, work_rate: Scalar) -> Scalar:
    """A muscle cannot regain energy, so the work that is done on it leaves as heat."""
    return work_rate + maximum(maximum(heat_rate, -work_rate), _LEAST_HEAT * tissue.mass)


def _routine(rate: Callable[[_Tissue, _Contraction], Scalar]) -> Subroutine:
    return Subroutine(lambda tissue, *values: [rate(tissue, _Contraction(*values))])


_ROUTINES = {"wang": _routine(_wang), "umberger": _routine(_umberger), "bhargava": _routine(_bhargava)}
