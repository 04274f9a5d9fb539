"""The motor units of Virtual Muscle: recruitment, firing rate, sag or yield, and activation.

The symbols are those of docs/explanation/physics.md.
Lengths are in optimal fibre lengths, and frequencies in multiples
of the rate that gives half the tetanic force.
"""

from dataclasses import dataclass
from typing import NamedTuple

from maegeri.compiler.functions import absolute, exp, maximum, power, where
from maegeri.compiler.trace import Scalar
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.model.parts import Muscle

FULL_RECRUITMENT = 0.8
SHORTEST = 0.1
"""The floor on fibre lengths inside the curves, several of which have a pole at zero."""
SAG_FREQUENCY = 0.1
"""Above it, a fibre that sags heads for its lower level."""
_LOWEST_RATE = 0.5
_HIGHEST_RATE = 2.0
_LOWEST_THRESHOLD = 0.001
_ROUNDING = 1e-12  # lets 0.8 recruit the last unit, however the shares before it round


@dataclass(frozen=True)
class MotorUnit:
    fiber: FiberType
    share: float  # of the muscle's cross-section
    threshold: float  # the excitation that recruits it

    def is_recruited(self, excitation: Scalar) -> Scalar:
        """A condition for `where`."""
        return excitation >= self.threshold - _ROUNDING

    def recruited_rate(self, excitation: Scalar) -> Scalar:
        """f_env, for an excitation that recruits the unit."""
        slope = (_HIGHEST_RATE - _LOWEST_RATE) / (1 - self.threshold)
        return _LOWEST_RATE + slope * (excitation - self.threshold)

    def firing_rate(self, excitation: Scalar) -> Scalar:
        """f_env."""
        return where(self.is_recruited(excitation), self.recruited_rate(excitation), 0.0)


class UnitState(NamedTuple):
    """Or its rates of change."""

    f_int: Scalar  # the firing rate after one filter
    f_eff: Scalar  # and after both
    z: Scalar  # sag or yield
    l_eff: Scalar  # the length that the unit has adapted to

    @staticmethod
    def at_rest(fiber: FiberType) -> "UnitState":
        return UnitState(f_int=0.0, f_eff=0.0, z=fiber.as1 if fiber.history == "sag" else 1.0, l_eff=1.0)

    @staticmethod
    def names(fiber: FiberType) -> list[str]:
        """Those under which the fields are saved."""
        return ["f_int", "f_eff", fiber.history, "l_eff"]


def motor_units(muscle: VirtualMuscle, fiber_types: list[FiberType]) -> list[MotorUnit]:
    """The muscle's units in their order of recruitment: by rank, then from small to large."""
    fibers = {fiber.name: fiber for fiber in fiber_types}
    sized = []
    for group in muscle.units:
        fiber = fibers[group.type]
        sizes = [fiber.rank + k for k in range(1, group.count + 1)]
        sized += [(fiber, group.share * size / sum(sizes)) for size in sizes]
    units = []
    recruited = 0.0
    for fiber, share in sorted(sized, key=lambda unit: (unit[0].rank, unit[1])):
        recruited += share
        threshold = max(_LOWEST_THRESHOLD, FULL_RECRUITMENT * min(recruited, 1.0))
        units.append(MotorUnit(fiber, share, threshold))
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


def rise_time(fiber: FiberType, length: Scalar, f_env: Scalar) -> Scalar:
    """Tf in seconds while f_int ≥ f_eff."""
    return fiber.tf1 * length * length + fiber.tf2 * f_env


def fall_time(fiber: FiberType, length: Scalar, af: Scalar) -> Scalar:
    """Tf in seconds otherwise."""
    return (fiber.tf3 + fiber.tf4 * af) / length


def yield_level(fiber: FiberType, velocity: Scalar) -> Scalar:
    """What Z heads for in a fibre that yields."""
    return 1 - fiber.cy + fiber.cy * exp(-absolute(velocity) / fiber.vy)


def length_lag_time(fiber: FiberType, af: Scalar) -> Scalar:
    """The seconds in dL_eff/dt = (L − L_eff)³/seconds."""
    return fiber.tl * maximum(1.0 - af, 1e-6)


def unit_activation(fiber: FiberType, f_eff: Scalar, z: Scalar, l_eff: Scalar) -> Scalar:
    """Af."""
    nf = maximum(fiber.nf0 - fiber.nf1 + fiber.nf1 / maximum(l_eff, SHORTEST), 0.5)
    return 1.0 - exp(-power(z * f_eff / (fiber.af * nf), nf))


def unit_rates(
    fiber: FiberType, state: UnitState, f_env: Scalar, af: Scalar, length: Scalar, velocity: Scalar
) -> UnitState:
    guarded = maximum(length, SHORTEST)
    tf = where(state.f_int >= state.f_eff, rise_time(fiber, guarded, f_env), fall_time(fiber, guarded, af))
    if fiber.history == "sag":
        z_rate = (where(state.f_eff < SAG_FREQUENCY, fiber.as1, fiber.as2) - state.z) / fiber.ts
    else:
        z_rate = (yield_level(fiber, velocity) - state.z) / fiber.ty
    lag = length - state.l_eff
    return UnitState(
        f_int=(f_env - state.f_int) / tf,
        f_eff=(state.f_int - state.f_eff) / tf,
        z=z_rate,
        l_eff=lag * lag * lag / length_lag_time(fiber, af),
    )
