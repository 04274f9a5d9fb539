"""A Hill-type muscle's time step, as docs/explanation/time-step.md derives it.

The symbols and units are those of `mechanics/muscles/hill.py`. Each step is a subroutine, so it is compiled
once for all the muscles of a kind.
"""

from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.differentiate import with_slope
from maegeri.compiler.functions import absolute, clamp, flag, maximum, minimum, sqrt, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action
from maegeri.mechanics.muscles.hill import LEAST_DAMPING, NEARLY_STILL, HillForce, balanced_length, rigid_pull
from maegeri.mechanics.muscles.law import Law
from maegeri.mechanics.muscles.muscle import MuscleReading, pull
from maegeri.mechanics.paths import measure_path
from maegeri.simulation.excitations import Excitation
from maegeri.simulation.steppers.stepping import Pass, step_force

# A slack tendon's straight line does not tell where it becomes taut, so only this holds a shortening fibre
# back. A lengthening one needs no such bound: it cannot take up more than the tendon's stretch.
_LONGEST_DROP = 1.0  # of v below zero in one round
_JOLT = 0.5  # a change of v in one step that takes the fibre too far from where its forces were linearised
_MOST_BENT = 1e-4  # the least slope of the hyperbola against its chord, where the curve is flat


class _ElasticInputs(NamedTuple):
    excitation: Scalar  # the mean over the step
    path_length: Scalar  # m, at its end
    # The state at its start:
    drive: Scalar  # the activation, before `min_activation` is applied
    x: Scalar
    rate: Scalar  # V
    change: Scalar  # of x over the step before
    # The step's coefficients, as in `Grid`:
    seconds: Scalar
    momentum: Scalar
    gain: Scalar
    per_gain: Scalar
    is_settling: Scalar  # a flag for the pass in which the fibre first finds its balance


class _ElasticResults(NamedTuple):
    activation: Scalar
    fiber_length: Scalar  # m
    force: Scalar  # N
    drive: Scalar
    x: Scalar
    rate: Scalar
    change: Scalar


class _RigidResults(NamedTuple):
    activation: Scalar
    fiber_length: Scalar  # m
    force: Scalar  # N
    damping: Scalar  # N s/m
    fiber_speed: Scalar  # m/s
    drive: Scalar


class _Prediction(NamedTuple):
    """The fibre and tendon at the end of a step, were V to stay as it is."""

    x: Scalar
    rate: Scalar  # V
    tendon: Scalar
    tendon_give: Scalar  # the tendon force that is lost per unit by which V rises


class _Balance(NamedTuple):
    """The fibre and tendon at the end of a step."""

    rate: Scalar  # V
    tendon: Scalar


class _Hyperbola(NamedTuple):
    """φ(v) ≈ v/(p + q·v), where φ is the force-velocity factor less one."""

    p: Scalar
    q: Scalar


@step_force.register
def _step_hill(force: HillForce, at: Pass, excitation: Excitation) -> Action:
    if force.muscle.rigid_tendon:
        return _step_rigid(force, at, excitation)
    return _step_elastic(force, at, excitation)


def _step_elastic(force: HillForce, at: Pass, excitation: Excitation) -> Action:
    loop = at.loop
    is_instant = force.muscle.instant_activation
    path = measure_path(at.now.pose, force.muscle.path)
    mean_excitation = excitation.behind()
    old = _ElasticInputs(
        excitation=mean_excitation,
        path_length=path.length,
        drive=_drive(force, at, mean_excitation),
        x=loop.state(f"{force.name}/length", 1.0),
        rate=loop.state(f"{force.name}/velocity", 0.0),
        change=loop.carry(0.0),
        seconds=at.grid.behind,
        momentum=at.grid.momentum,
        gain=at.grid.gain,
        per_gain=at.grid.per_gain,
        is_settling=0.0 if loop.resumed else at.grid.first,
    )
    new = _ElasticResults(*_elastic_routine(is_instant)(force.law, *old))
    if not is_instant:
        loop.update(old.drive, new.drive)
    loop.update(old.x, new.x)
    loop.update(old.rate, new.rate)
    loop.update(old.change, new.change)
    fiber_speed = force.fiber_speed(new.fiber_length, new.rate)
    return pull(path, MuscleReading(new.activation, new.fiber_length, new.force, fiber_speed))


def _step_rigid(force: HillForce, at: Pass, excitation: Excitation) -> Action:
    is_instant = force.muscle.instant_activation
    path = measure_path(at.now.pose, force.muscle.path)
    # With no state between them, the force follows the excitation at the pass itself.
    signal = excitation.around() if is_instant else excitation.behind()
    path_speed = path.speed(at.now.speeds)
    drive = _drive(force, at, signal)
    routine = _rigid_routine(is_instant)
    new = _RigidResults(*routine(force.law, signal, path.length, path_speed, drive, at.grid.behind))
    if not is_instant:
        at.loop.update(drive, new.drive)
    return pull(
        path, MuscleReading(new.activation, new.fiber_length, new.force, new.fiber_speed), new.damping
    )


def _drive(force: HillForce, at: Pass, excitation: Scalar) -> Scalar:
    if force.muscle.instant_activation:
        return excitation
    return at.loop.state(f"{force.name}/activation", force.default_activation)


@cache
def _elastic_routine(is_instant: bool) -> Subroutine:
    return Subroutine(lambda law, *inputs: _elastic_step(is_instant, law, _ElasticInputs(*inputs)))


@cache
def _rigid_routine(is_instant: bool) -> Subroutine:
    return Subroutine(partial(_rigid_step, is_instant))


def _rigid_step(
    is_instant: bool,
    law: Law,
    excitation: Scalar,
    path_length: Scalar,
    path_speed: Scalar,
    drive: Scalar,
    seconds: Scalar,
) -> _RigidResults:
    if not is_instant:
        drive = _relaxed_drive(law, drive, excitation, seconds)
    activation = maximum(drive, law.min_activation)
    rigid = rigid_pull(law, activation, path_length, path_speed)
    return _RigidResults(activation, rigid.fiber_length, rigid.force, rigid.damping, rigid.fiber_speed, drive)


def _elastic_step(is_instant: bool, law: Law, old: _ElasticInputs) -> _ElasticResults:
    """Backward differences of second order: x′ = x + momentum·Δx + gain·V′, with V′ from the balance."""
    path = old.path_length * law.per_optimal_length
    drive = old.drive if is_instant else _relaxed_drive(law, old.drive, old.excitation, old.seconds)
    activation = maximum(drive, law.min_activation)
    [settled] = balanced_length(law, path, activation, when=old.is_settling)
    x = where(old.is_settling > 0.0, settled, old.x)

    coasted = old.momentum * old.change
    # Any faster shortening would take the fibre below its shortest length.
    least_rate = minimum((law.shortest - x - coasted) * old.per_gain, 0.0)
    givens = (path, activation, x + coasted, least_rate, old.gain)
    first = _balance(law, *givens, old.rate)
    is_jolted = absolute(first.rate - old.rate) > _JOLT * law.max_velocity
    second = _Balance(*_balance_again(law, *givens, first.rate, when=flag(is_jolted)))
    rate = where(is_jolted, second.rate, first.rate)
    tendon = where(is_jolted, second.tendon, first.tendon)

    change = coasted + old.gain * rate
    x = maximum(x + change, law.shortest)
    fiber_length = law.optimal_length * law.fiber_length(x)
    return _ElasticResults(activation, fiber_length, law.max_force * tendon, drive, x, rate, change)


def _relaxed_drive(law: Law, drive: Scalar, excitation: Scalar, seconds: Scalar) -> Scalar:
    """da/dt = (u − a)/τ, solved as an exponential with the τ of the middle of the step."""
    start = maximum(drive, law.min_activation)
    half_z = 0.5 * seconds * law.activation_rate(start, excitation)
    middle = maximum(start + (excitation - start) * half_z / (1.0 + 0.5 * half_z), law.min_activation)
    z = seconds * law.activation_rate(clamp(middle, 0.0, 1.0), excitation)
    growth = z * (1.0 + z * (0.5 + z / 6))  # eᶻ − 1
    return drive + (excitation - start) * growth / (1.0 + growth)


def _balance(
    law: Law,
    path: Scalar,
    activation: Scalar,
    coasted_x: Scalar,
    least_rate: Scalar,
    gain: Scalar,
    guessed_rate: Scalar,
) -> _Balance:
    """One round of solving for V′, with the forces linearised where the `guessed_rate` takes the fibre."""
    predicted = _predict(law, path, coasted_x, maximum(guessed_rate, least_rate), gain)
    rate = maximum(_balancing_rate(law, activation, predicted, gain), least_rate)
    tendon = predicted.tendon - predicted.tendon_give * (rate - predicted.rate)
    # The straight line may push where the tendon's own curve does not.
    return _Balance(rate, maximum(tendon, minimum(predicted.tendon, 0.0)))


_balance_again = Subroutine(_balance)


def _predict(law: Law, path: Scalar, coasted_x: Scalar, rate: Scalar, gain: Scalar) -> _Prediction:
    x = maximum(coasted_x + gain * rate, law.shortest)
    tendon, tendon_slope = with_slope(law.tendon, law.tendon_strain(path, x))
    return _Prediction(x, rate, tendon, tendon_give=tendon_slope * law.per_slack_length * gain)


def _balancing_rate(law: Law, activation: Scalar, predicted: _Prediction, gain: Scalar) -> Scalar:
    """V′ from surplus = resistance·v′ + isometric·φ(v′), with elastic forces linear about the prediction."""
    length = law.fiber_length(predicted.x)
    sec_pennation = length / predicted.x
    rate_per_v = law.max_velocity * sec_pennation
    passive, passive_slope = with_slope(law.passive, length)
    isometric = activation * law.active(length)
    elastic = predicted.tendon_give * sec_pennation * rate_per_v + passive_slope * gain * law.max_velocity
    old_v = predicted.rate / rate_per_v
    surplus = predicted.tendon * sec_pennation - passive - isometric + elastic * old_v
    resistance = elastic + law.damping + LEAST_DAMPING

    # Both terms on the right have the sign of v′, so the surplus tells on which side of the curve that lies.
    side = where(surplus < 0.0, -1.0, 1.0)
    hyperbola = _touching_hyperbola(law, activation, side * maximum(side * old_v, NEARLY_STILL))
    new_v = _root_through_zero(hyperbola, surplus, resistance, isometric)
    return rate_per_v * maximum(new_v, minimum(old_v, 0.0) - _LONGEST_DROP)


def _touching_hyperbola(law: Law, activation: Scalar, v: Scalar) -> _Hyperbola:
    """The one through the origin that has φ's value and slope at `v`."""
    phi, phi_slope = with_slope(lambda velocity: law.velocity_gain(velocity, activation), v)
    per_phi = 1.0 / phi
    per_chord = v * per_phi
    straightness = clamp(phi_slope * per_chord, _MOST_BENT, 1.0)
    return _Hyperbola(p=straightness * per_chord, q=(1.0 - straightness) * per_phi)


def _root_through_zero(
    hyperbola: _Hyperbola, surplus: Scalar, resistance: Scalar, isometric: Scalar
) -> Scalar:
    """Of resistance·q·v² + b·v − surplus·p = 0, in whichever of its two forms does not cancel."""
    p, q = hyperbola
    b = resistance * p + isometric - surplus * q
    root = sqrt(b * b + 4.0 * resistance * q * surplus * p)
    numerator = where(b > 0.0, 2.0 * surplus * p, root - b)
    denominator = where(b > 0.0, b + root, 2.0 * resistance * q)
    return numerator / denominator
