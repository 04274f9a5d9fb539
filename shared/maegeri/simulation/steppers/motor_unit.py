"""One motor unit of Virtual Muscle: recruitment, firing rate, sag or yield, and activation.

The symbols and the derivation of the step are in docs/physics.md. Lengths are in optimal fibre
lengths, and frequencies in multiples of the rate that gives half the tetanic force.
"""

from dataclasses import dataclass

from maegeri.compiler.functions import absolute, clamp, exp, maximum, minimum, power, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.model.model import Muscle
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop

FULL_RECRUITMENT = 0.8
SHORTEST = 0.1
"""The floor on fibre lengths inside the curves, several of which have a pole at zero."""
_LOWEST_RATE, _HIGHEST_RATE = 0.5, 2.0
_SAG_RATE = 0.1
_TINY = 1e-12


@dataclass(frozen=True)
class MotorUnit:
    fiber: FiberType
    share: float  # of the muscle's cross-section
    threshold: float  # the excitation that recruits it


@dataclass(frozen=True)
class Fascicle:
    """What the units of a muscle know of its length and velocity before their step."""

    length: Scalar  # predicted for the end of the step
    middle_length: Scalar
    middle_velocity: Scalar


def motor_units(muscle: VirtualMuscle, fiber_types: list[FiberType]) -> list[MotorUnit]:
    """The muscle's units in their order of recruitment: by rank, then from small to large."""
    fibers = {fiber.name: fiber for fiber in fiber_types}
    sized = []
    for group in muscle.units:
        fiber = fibers[group.type]
        sizes = [fiber.rank + k for k in range(1, group.count + 1)]
        sized += [(fiber, group.share * size / sum(sizes)) for size in sizes]
    units, recruited = [], 0.0
    for fiber, share in sorted(sized, key=lambda unit: (unit[0].rank, unit[1])):
        recruited += share
        units.append(MotorUnit(fiber, share, max(0.001, FULL_RECRUITMENT * min(recruited, 1.0))))
    return units


def one_unit_warning(graded: list[Muscle]) -> list[str]:
    """The warning, if any is due, for muscles that get excitations between off and full recruitment."""
    names = [m.name for m in graded if isinstance(m, VirtualMuscle) and m.unit_count == 1]
    message = (
        f"Graded excitation meets a muscle with one motor unit, which is silent below {FULL_RECRUITMENT}: "
        f"{', '.join(names)}. For several units, add "
        "`overrides: {muscles: {all: {units: 6}}}` to the job, or simulate with `--set muscles.all.units=6`."
    )
    return [message] if names else []


def firing_rate(threshold: float, start: Scalar, end: Scalar) -> Scalar:
    """f_env, averaged over a step in which the excitation goes linearly from `start` to `end`."""
    slope = (_HIGHEST_RATE - _LOWEST_RATE) / (1 - threshold)
    recruiting = threshold - 1e-12  # the slack lets 0.8 recruit the last unit however its shares round
    if start is end:
        return where(start >= recruiting, _LOWEST_RATE + slope * (start - threshold), 0.0)
    low, high = minimum(start, end), maximum(start, end)
    fraction = where(low >= recruiting, 1.0, maximum(high - threshold, 0.0) / maximum(high - low, _TINY))
    return fraction * (_LOWEST_RATE + slope * (0.5 * (maximum(low, threshold) + high) - threshold))


def step_unit(
    loop: StateLoop, grid: Grid, name: str, fiber: FiberType, f_env: Scalar, fascicle: Fascicle
) -> Scalar:
    """Takes a unit through the step behind, and returns its activation Af at the end."""
    af, af_change = loop.state(f"{name}/af", 0.0), loop.carry(0.0)
    middle_af = af + grid.half_stretch * af_change
    old_f_eff, f_eff = _step_frequencies(loop, grid, name, fiber, f_env, fascicle.middle_length, middle_af)

    if fiber.history == "sag":
        z, decay = loop.state(f"{name}/sag", fiber.as1), grid.decay(fiber.ts)
        below = (_SAG_RATE - minimum(f_eff, old_f_eff)) / (absolute(f_eff - old_f_eff) + _TINY)
        target = fiber.as2 + (fiber.as1 - fiber.as2) * clamp(below, 0.0, 1.0)
    else:
        z, decay = loop.state(f"{name}/yield", 1.0), grid.decay(fiber.ty)
        target = 1 - fiber.cy + fiber.cy * exp(-absolute(fascicle.middle_velocity) / fiber.vy)
    new_z = loop.update(z, target + (z - target) * decay)

    l_eff = _step_effective_length(loop, grid, name, fiber, fascicle.length, af + grid.stretch * af_change)
    nf = maximum(fiber.nf0 - fiber.nf1 + fiber.nf1 / maximum(l_eff, SHORTEST), 0.5)
    new_af = loop.update(af, 1.0 - exp(-power(new_z * f_eff / (fiber.af * nf), nf)))
    loop.update(af_change, new_af - af)
    return new_af


def _step_frequencies(
    loop: StateLoop, grid: Grid, name: str, fiber: FiberType, f_env: Scalar, length: Scalar, af: Scalar
) -> tuple[Scalar, Scalar]:
    """Solves the two filters exactly, and returns f_eff before and after the step.

    In the scaled time s = ∫dt/Tf they are linear. Tf switches between its rising and falling forms
    when f_int crosses f_eff, and missing that instant inside the step would cost whole degrees.
    """
    f_int, f_eff = loop.state(f"{name}/f_int", 0.0), loop.state(f"{name}/f_eff", 0.0)
    rising = fiber.tf1 * length * length + fiber.tf2 * f_env
    falling = (fiber.tf3 + fiber.tf4 * af) / length
    before = where(f_int >= f_eff, rising, falling)
    after = where(f_int < f_env, rising, falling)
    alpha, beta = f_int - f_env, f_eff - f_env
    until_switch = minimum(absolute(f_int - f_eff) / (absolute(alpha) + _TINY), grid.behind / before)
    s = until_switch + (grid.behind - until_switch * before) / after
    left = exp(-s)
    loop.update(f_int, f_env + alpha * left)
    return f_eff, loop.update(f_eff, f_env + (beta + alpha * s) * left)


def _step_effective_length(
    loop: StateLoop, grid: Grid, name: str, fiber: FiberType, length: Scalar, af: Scalar
) -> Scalar:
    """L_eff at the end of the step. Its lag is stiff, so the step is implicit.

    The remaining lag, as a fraction x of `lag`, solves x + σx³ = 1. One Newton step from a guess
    that is right for small and for large σ is enough.
    """
    l_eff, change = loop.state(f"{name}/l_eff", 1.0), loop.carry(0.0)
    lag = length - (l_eff + grid.momentum * change)
    sigma = grid.gain * lag * lag / (fiber.tl * maximum(1.0 - af, 1e-6))
    guess_squared = 1.0 / sqrt(1.0 + 4.0 * sigma)
    cubic = sigma * guess_squared
    new_l_eff = loop.update(
        l_eff, length - lag * (1.0 + 2.0 * cubic * sqrt(guess_squared)) / (1.0 + 3.0 * cubic)
    )
    loop.update(change, new_l_eff - l_eff)
    return new_l_eff
