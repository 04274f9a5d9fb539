"""A Hill-type muscle's time step, which is derived in docs/physics.md.

x is the fibre's length along the tendon and V its rate, in optimal fibre lengths. The fibre's own
length is l = √(x² + width²), and its velocity v = V·cos α is in maximal contraction velocities.
"""

from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.differentiate import with_slope
from maegeri.compiler.functions import absolute, clamp, flag, maximum, minimum, sqrt, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.muscles.degroote_fregly import DeGrooteFreglyLaw
from maegeri.mechanics.muscles.law import Law
from maegeri.mechanics.muscles.millard import MillardLaw
from maegeri.mechanics.muscles.thelen import ThelenLaw
from maegeri.model.hill import DeGrooteFregly, HillMuscle, Millard, Thelen
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers.virtual_muscle import MuscleReading

_NEWTON_STEPS = 1
_BISECTIONS = 26
_NEARLY_STILL = 0.003  # the velocity at which the force-velocity curve's slope near zero is taken
_LONGEST_JUMP = 1.0  # of the velocity in one Newton step


class _Step(NamedTuple):
    """A step's coefficients, as in `Grid`, and a flag for the pass in which the muscle finds its balance."""

    behind: Scalar
    momentum: Scalar
    gain: Scalar
    per_gain: Scalar
    settling: Scalar


def law_of(muscle: Thelen | Millard | DeGrooteFregly) -> Law:
    if isinstance(muscle, Thelen):
        return ThelenLaw.of(muscle)
    return MillardLaw.of(muscle) if isinstance(muscle, Millard) else DeGrooteFreglyLaw.of(muscle)


def stiffness(muscle: Thelen | Millard | DeGrooteFregly) -> float:
    """N/m of the whole muscle under its maximal force, roughly."""
    if muscle.rigid_tendon:
        return 4 * muscle.max_force / muscle.optimal_fiber_length
    strain = muscle.tendon_curve.strain if isinstance(muscle, Millard) else muscle.tendon_strain
    return 1.7 * muscle.max_force / (strain * muscle.tendon_slack_length)


def step_elastic(
    loop: StateLoop, grid: Grid, muscle: HillMuscle, law: Law, excitation: Scalar, path_length: Scalar
) -> MuscleReading:
    """Takes a muscle through the step behind, under its mean `excitation`, to a `path_length` in metres."""
    drive = _drive(loop, muscle, excitation)
    x, velocity = loop.state(f"{muscle.name}/length", 1.0), loop.state(f"{muscle.name}/velocity", 0.0)
    states = [drive, x, velocity, loop.carry(0.0)]
    step = _Step(grid.behind, grid.momentum, grid.gain, grid.per_gain, 0.0 if loop.resumed else grid.first)
    activation, length, force, *updates = _elastic(muscle.instant_activation)(
        law, excitation, path_length, *states, *step
    )
    for state, update in list(zip(states, updates, strict=True))[muscle.instant_activation :]:
        loop.update(state, update)
    return MuscleReading(activation, length, force)


def step_rigid(
    loop: StateLoop, grid: Grid, muscle: HillMuscle, law: Law, excitation: Scalar, path: tuple[Scalar, Scalar]
) -> tuple[MuscleReading, Scalar]:
    """The same with a rigid tendon, on a `path` of some length and speed. Also gives its damping in N s/m."""
    drive = _drive(loop, muscle, excitation)
    routine = _rigid(muscle.instant_activation)
    activation, length, force, damping, new_drive = routine(law, excitation, *path, drive, grid.behind)
    if not muscle.instant_activation:
        loop.update(drive, new_drive)
    return MuscleReading(activation, length, force), damping


def _drive(loop: StateLoop, muscle: HillMuscle, excitation: Scalar) -> Scalar:
    if muscle.instant_activation:
        return excitation
    return loop.state(f"{muscle.name}/activation", maximum(muscle.default_activation, muscle.min_activation))


@cache
def _elastic(instant: bool) -> Subroutine:
    return Subroutine(partial(_elastic_step, instant))


@cache
def _rigid(instant: bool) -> Subroutine:
    return Subroutine(partial(_rigid_step, instant))


def _activate(
    law: Law, drive: Scalar, excitation: Scalar, step: Scalar, instant: bool
) -> tuple[Scalar, Scalar]:
    """The new state and activation. As in OpenSim, the state itself may sink below the least activation."""
    if not instant:
        start = maximum(drive, law.min_activation)
        half = 0.5 * step * law.activation_rate(start, excitation)
        middle = maximum(start + (excitation - start) * half / (1.0 + 0.5 * half), law.min_activation)
        z = step * law.activation_rate(clamp(middle, 0.0, 1.0), excitation)
        growth = z * (1.0 + z * (0.5 + z / 6))  # eᶻ − 1
        drive = drive + (excitation - start) * growth / (1.0 + growth)
    return drive, maximum(drive, law.min_activation)


def _elastic_step(
    instant: bool, law: Law, excitation: Scalar, path_length: Scalar, *rest: Scalar
) -> list[Scalar]:
    (drive, x, velocity, change), step = rest[:4], _Step(*rest[4:])
    path = path_length * law.per_optimal_length
    drive, activation = _activate(law, drive, excitation, step.behind, instant)
    x = where(step.settling > 0.0, _balanced_length(law, path, activation, when=step.settling)[0], x)

    coasted = step.momentum * change
    slowest = minimum((law.shortest - x - coasted) * step.per_gain, 0.0)
    for _ in range(_NEWTON_STEPS):
        velocity = maximum(velocity, slowest)
        predicted = maximum(x + coasted + step.gain * velocity, law.shortest)
        tendon, tendon_slope = with_slope(law.tendon, (path - predicted) * law.per_slack_length - 1.0)
        give = tendon_slope * law.per_slack_length * step.gain  # tendon force lost per unit of V
        new_velocity = _fiber_velocity(law, activation, predicted, velocity, tendon, give, step.gain)
        new_velocity = maximum(new_velocity, slowest)
        force, velocity = tendon - give * (new_velocity - velocity), new_velocity
    change = coasted + step.gain * velocity
    x = maximum(x + change, law.shortest)
    force = maximum(force, minimum(tendon, 0.0))  # no more of a push than the tendon's own curve allows
    length = law.optimal_length * sqrt(x * x + law.square_width)
    return [activation, length, law.max_force * force, drive, x, velocity, change]


def _fiber_velocity(
    law: Law, activation: Scalar, x: Scalar, velocity: Scalar, tendon: Scalar, give: Scalar, gain: Scalar
) -> Scalar:
    """The V at which the fibre balances the tendon, with elastic forces linear about the old `velocity`."""
    length = sqrt(x * x + law.square_width)
    secant = length / x
    rate = law.max_velocity * secant  # V per unit of v
    passive, passive_slope = with_slope(law.passive, length)
    isometric = activation * law.active(length)
    elastic = give * secant * rate + passive_slope * gain * law.max_velocity
    v = velocity / rate
    # surplus = resistance·v′ + isometric·φ(v′), where φ is the force-velocity factor less one.
    surplus = tendon * secant - passive - isometric + elastic * v
    resistance = elastic + law.damping + 1e-6

    # The surplus tells the side. There, φ is replaced by the hyperbola v/(p + qv) that touches it.
    side = where(surplus < 0.0, -1.0, 1.0)
    touch = side * maximum(side * v, _NEARLY_STILL)
    phi, phi_slope = with_slope(lambda v: law.velocity_gain(v, activation), touch)
    per_chord = touch / phi
    p = per_chord * clamp(phi_slope * per_chord, 1e-4, 1.0)
    q = (per_chord - p) / touch
    b = resistance * p + isometric - surplus * q
    root = sqrt(b * b + 4.0 * resistance * q * surplus * p)
    balanced = where(b > 0.0, 2.0 * surplus * p, root - b) / where(b > 0.0, b + root, 2.0 * resistance * q)
    return rate * clamp(balanced, minimum(v, 0.0) - _LONGEST_JUMP, 2.0 * maximum(v, 0.0) + _LONGEST_JUMP)


@Subroutine
def _balanced_length(law: Law, path: Scalar, activation: Scalar) -> list[Scalar]:
    """The x at which a still fibre balances the tendon, by bisection."""
    x, width = law.shortest, maximum(path - law.slack_length - law.shortest, 0.0)
    for _ in range(_BISECTIONS):
        x, width = _bisect(law, path, activation, x, width)
    return [x]


@Subroutine
def _bisect(law: Law, path: Scalar, activation: Scalar, low: Scalar, width: Scalar) -> list[Scalar]:
    x = low + 0.5 * width
    length = sqrt(x * x + law.square_width)
    fiber = activation * law.active(length) + law.passive(length)
    too_short = law.tendon((path - x) * law.per_slack_length - 1.0) * length > fiber * x
    return [where(too_short, x, low), 0.5 * width]


def _rigid_step(instant: bool, law: Law, excitation: Scalar, *rest: Scalar) -> list[Scalar]:
    path_length, path_speed, drive, step = rest
    drive, activation = _activate(law, drive, excitation, step, instant)
    x = path_length * law.per_optimal_length - law.slack_length
    taut: Scalar = 1.0
    if law.only_pulls:
        taut, x = flag(x > law.shortest), maximum(x, law.shortest)
    length = sqrt(x * x + law.square_width + 1e-20)
    cosine = x / length
    per_speed = cosine * law.per_optimal_length / law.max_velocity
    v = path_speed * per_speed
    isometric = activation * law.active(length)
    moving = where(absolute(v) < _NEARLY_STILL, where(v < 0.0, -_NEARLY_STILL, _NEARLY_STILL), v)
    resistance = isometric * law.velocity_gain(moving, activation) / moving + law.damping
    fiber = isometric + law.passive(length) + resistance * v
    scale = law.max_force * cosine * taut
    force = scale * (maximum(fiber, 0.0) if law.only_pulls else fiber)
    return [activation, law.optimal_length * length, force, scale * resistance * per_speed, drive]
