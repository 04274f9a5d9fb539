"""The time step of one motor unit of Virtual Muscle. The symbols are those of docs/explanation/physics.md."""

from typing import NamedTuple

from maegeri.compiler.functions import absolute, clamp, exp, maximum, minimum, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.muscles.motor_units import (
    SAG_FREQUENCY,
    MotorUnit,
    UnitState,
    fall_time,
    length_lag_time,
    rise_time,
    unit_activation,
    yield_level,
)
from maegeri.model.muscle import FiberType
from maegeri.simulation.excitations import Ramp
from maegeri.simulation.steppers.stepping import Pass

_TINY = 1e-12  # keeps a quotient of two differences defined where both vanish


class Fascicle(NamedTuple):
    """What the units of a muscle know of its length and velocity before their step."""

    length: Scalar  # predicted for the end of the step
    middle_length: Scalar
    middle_velocity: Scalar


def step_unit(at: Pass, name: str, unit: MotorUnit, excitation: Ramp, fascicle: Fascicle) -> Scalar:
    """Takes a unit through the step behind, and returns its activation Af at the end."""
    loop = at.loop
    fiber = unit.fiber
    f_env = _mean_firing_rate(unit, excitation)
    af = loop.state(f"{name}/af", 0.0)
    af_change = loop.carry(0.0)

    middle_af = af + at.grid.half_stretch * af_change
    f_eff = _step_frequencies(at, name, fiber, f_env, fascicle.middle_length, middle_af)
    z = _step_sag_or_yield(at, name, fiber, f_eff, fascicle.middle_velocity)
    predicted_af = af + at.grid.stretch * af_change
    l_eff = _step_effective_length(at, name, fiber, fascicle.length, predicted_af)

    new_af = loop.update(af, unit_activation(fiber, f_eff.end, z, l_eff))
    loop.update(af_change, new_af - af)
    return new_af


def _mean_firing_rate(unit: MotorUnit, excitation: Ramp) -> Scalar:
    """f_env, averaged over a step in which the unit may be recruited part of the way."""
    if excitation.start is excitation.end:
        return unit.firing_rate(excitation.start)
    low = minimum(*excitation)
    high = maximum(*excitation)
    share_above = maximum(high - unit.threshold, 0.0) / maximum(high - low, _TINY)
    recruited_share = where(unit.is_recruited(low), 1.0, share_above)
    return recruited_share * unit.recruited_rate(0.5 * (maximum(low, unit.threshold) + high))


def _step_frequencies(
    at: Pass, name: str, fiber: FiberType, f_env: Scalar, length: Scalar, af: Scalar
) -> Ramp:
    """Solves the two filters exactly, and returns f_eff before and after the step.

    In the scaled time s = ∫dt/Tf they are linear. Tf switches between its rising and falling forms
    when f_int crosses f_eff, and missing that instant inside the step would cost whole degrees.
    """
    seconds = at.grid.behind
    at_rest = UnitState.at_rest(fiber)
    f_int = at.loop.state(f"{name}/f_int", at_rest.f_int)
    f_eff = at.loop.state(f"{name}/f_eff", at_rest.f_eff)
    rising = rise_time(fiber, length, f_env)
    falling = fall_time(fiber, length, af)
    tf_before = where(f_int >= f_eff, rising, falling)
    tf_after = where(f_int < f_env, rising, falling)

    alpha = f_int - f_env
    beta = f_eff - f_env
    until_switch = minimum(absolute(f_int - f_eff) / (absolute(alpha) + _TINY), seconds / tf_before)
    s = until_switch + (seconds - until_switch * tf_before) / tf_after
    left = exp(-s)
    at.loop.update(f_int, f_env + alpha * left)
    return Ramp(f_eff, at.loop.update(f_eff, f_env + (beta + alpha * s) * left))


def _step_sag_or_yield(at: Pass, name: str, fiber: FiberType, f_eff: Ramp, velocity: Scalar) -> Scalar:
    """Z at the end of the step. It relaxes exponentially towards its level's mean over the step."""
    z = at.loop.state(f"{name}/{fiber.history}", UnitState.at_rest(fiber).z)
    if fiber.history == "sag":
        decay = at.grid.decay(fiber.ts)
        lowest = minimum(f_eff.end, f_eff.start)
        share_below = (SAG_FREQUENCY - lowest) / (absolute(f_eff.end - f_eff.start) + _TINY)
        level = fiber.as2 + (fiber.as1 - fiber.as2) * clamp(share_below, 0.0, 1.0)
    else:
        decay = at.grid.decay(fiber.ty)
        level = yield_level(fiber, velocity)
    return at.loop.update(z, level + (z - level) * decay)


def _step_effective_length(at: Pass, name: str, fiber: FiberType, length: Scalar, af: Scalar) -> Scalar:
    """L_eff at the end of the step. Its lag is stiff, so the step is implicit.

    The remaining lag, as a fraction x of `lag`, solves x + σx³ = 1. One Newton step from a guess
    that is right for small and for large σ is enough.
    """
    l_eff = at.loop.state(f"{name}/l_eff", UnitState.at_rest(fiber).l_eff)
    change = at.loop.carry(0.0)
    lag = length - (l_eff + at.grid.momentum * change)
    sigma = at.grid.gain * lag * lag / length_lag_time(fiber, af)
    guess_squared = 1.0 / sqrt(1.0 + 4.0 * sigma)
    cubic = sigma * guess_squared
    remaining_lag = lag * (1.0 + 2.0 * cubic * sqrt(guess_squared)) / (1.0 + 3.0 * cubic)
    new_l_eff = at.loop.update(l_eff, length - remaining_lag)
    at.loop.update(change, new_l_eff - l_eff)
    return new_l_eff
