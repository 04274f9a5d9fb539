"""Virtual Muscle's tendon and fascicle at one instant. The symbols are those of docs/explanation/physics.md.

Forces are in maximal isometric forces, lengths in optimal fibre lengths and velocities in those per second,
unless they are said to be in newtons or metres.
"""

import math
from typing import NamedTuple, cast

from maegeri.compiler.functions import absolute, exp, maximum, power, softplus, where
from maegeri.compiler.trace import Scalar
from maegeri.errors import Fault, InputError
from maegeri.mechanics.force import Action, Instant, Spring, State, force_of
from maegeri.mechanics.muscles.motor_units import (
    SHORTEST,
    UnitState,
    motor_units,
    unit_activation,
    unit_rates,
)
from maegeri.mechanics.muscles.muscle import FiberForces, MuscleForce, MuscleReading, Strength, pull
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.model.model import Model
from maegeri.model.muscle import FiberType, VirtualMuscle

C_T, K_T, LR_T = 27.8, 0.0047, 0.964  # tendon
C1, K1, LR1, ETA = 23.0, 0.046, 1.17, 0.01  # PE1, which resists stretch
C2, K2, LR2 = -0.02, -21.0375, 0.70222  # PE2, which resists compression
DENSITY = 1060.0  # kg/m³
SPECIFIC_TENSION = 318_000.0  # N/m²


class Hyperbola(NamedTuple):
    """One side of a force-velocity curve: FV = 1 + slope·V/(1 + bend·V)."""

    slope: Scalar
    bend: Scalar


@force_of.register(VirtualMuscle)
class VirtualMuscleForce(MuscleForce):
    """Its state is the fascicle's `length` and `velocity`, and each unit's as `0/f_int` and so on."""

    muscle: VirtualMuscle

    def __init__(self, muscle: VirtualMuscle, model: Model) -> None:
        self.name = muscle.name
        self.muscle = muscle
        self.units = motor_units(muscle, model.fiber_types)
        self.max_velocity = max(abs(unit.fiber.v_max) for unit in self.units)

    def initial_state(self, instant: Instant, excitation: Scalar) -> State:
        state: dict[str, Scalar] = {"length": self.resting_length(instant.pose), "velocity": 0.0}
        for number, unit in enumerate(self.units):
            state.update(zip(self._unit_keys(number), UnitState.at_rest(unit.fiber), strict=True))
        return state

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        muscle = self.muscle
        path = measure_path(instant.pose, muscle.path)
        length = state["length"]
        velocity = state["velocity"]
        guarded = maximum(length, SHORTEST)

        rates = {"length": velocity}
        activation: Scalar = 0.0
        fascicle = stretch_resistance(muscle, length) + ETA * velocity
        for number, unit in enumerate(self.units):
            keys = self._unit_keys(number)
            own = UnitState(*(state[key] for key in keys))
            af = unit_activation(unit.fiber, own.f_eff, own.z, own.l_eff)
            own_rates = unit_rates(unit.fiber, own, unit.firing_rate(excitation), af, length, velocity)
            rates.update(zip(keys, own_rates, strict=True))
            curve = force_velocity(unit.fiber, guarded, is_shortening=velocity < 0.0)
            fv = 1.0 + curve.slope * velocity / (1.0 + curve.bend * velocity)
            pe2 = compression_resistance(compression(guarded))
            fascicle = fascicle + unit.share * af * (force_length(unit.fiber, guarded) * fv + pe2)
            activation = activation + unit.share * af

        tendon = tendon_force(tendon_stretch(muscle, path.length, length))
        rates["velocity"] = (tendon - maximum(fascicle, 0.0)) / fascicle_inertia(muscle)
        reading = MuscleReading(
            activation=activation,
            fiber_length=muscle.optimal_fiber_length * length,
            tendon_force=muscle.max_force * tendon,
            fiber_speed=muscle.optimal_fiber_length * velocity,
        )
        return pull(path, reading, rates=rates)

    def fiber_forces(self, reading: MuscleReading) -> FiberForces:
        """It has no pennation, and its mass takes next to nothing of the tendon's force."""
        muscle = self.muscle
        length = reading.fiber_length / muscle.optimal_fiber_length
        velocity = reading.fiber_speed / muscle.optimal_fiber_length
        passive = muscle.max_force * (stretch_resistance(muscle, length) + ETA * velocity)
        return FiberForces(reading.tendon_force, reading.tendon_force - passive)

    def strength(self, path_length: Scalar, path_speed: Scalar) -> Strength:
        """Its `tendon_length` is that under the maximal force."""
        muscle = self.muscle
        length = maximum((path_length - muscle.tendon_length) / muscle.optimal_fiber_length, SHORTEST)
        velocity = path_speed / muscle.optimal_fiber_length
        active: Scalar = 0.0
        for unit in self.units:
            own = maximum(velocity, unit.fiber.v_max)
            curve = force_velocity(unit.fiber, length, is_shortening=velocity < 0.0)
            fv = 1.0 + curve.slope * own / (1.0 + curve.bend * own)
            active = active + unit.share * force_length(unit.fiber, length) * maximum(fv, 0.0)
        return Strength(muscle.max_force * active, muscle.max_force * stretch_resistance(muscle, length))

    def force_length(self, fiber_length: Scalar) -> Scalar:
        length = maximum(fiber_length / self.muscle.optimal_fiber_length, SHORTEST)
        return sum(unit.share * force_length(unit.fiber, length) for unit in self.units)

    def resting_length(self, pose: Pose) -> Scalar:
        """The fascicle length at which tendon and PE1 balance while both are nearly slack."""
        muscle = self.muscle
        path_length = measure_path(pose, muscle.path).length
        tendon = muscle.tendon_length * (LR_T + K_T * math.log(C1 * K1 / (C_T * K_T)) - K_T * LR1 / K1)
        return (path_length - tendon) / (
            muscle.optimal_fiber_length + K_T * muscle.tendon_length / (K1 * muscle.longest_fiber)
        )

    def check(self, default_pose: Pose) -> None:
        """Lengths that no muscle could have mostly mean a wrong unit."""
        path_length = cast(float, measure_path(default_pose, self.muscle.path).length)
        fiber = self.muscle.optimal_fiber_length
        tendon = self.muscle.tendon_length
        if not -fiber < path_length - tendon < 4 * fiber or fiber > 2 * path_length:
            message = (
                f"The default pose gives '{self.name}' a path of {path_length:.3g} m, which does not fit "
                f"a tendon of {tendon:g} m and a fibre of {fiber:g} m. Are all three in metres?"
            )
            raise InputError([Fault("model", message)])

    def springs(self, pose: Pose) -> list[Spring]:
        taut_tendon = self.muscle.max_force * C_T / self.muscle.tendon_length
        return [Spring(taut_tendon, measure_path(pose, self.muscle.path).slopes)]

    def _unit_keys(self, number: int) -> list[str]:
        return [f"{number}/{name}" for name in UnitState.names(self.units[number].fiber)]


def fascicle_inertia(muscle: VirtualMuscle) -> Scalar:
    """The force per unit of dV/dt. Half of the muscle's mass moves with the end of the fascicle."""
    l0 = muscle.optimal_fiber_length
    return 0.5 * DENSITY * l0 * l0 / SPECIFIC_TENSION


def tendon_stretch(muscle: VirtualMuscle, path_length: Scalar, length: Scalar) -> Scalar:
    """How far the tendon is beyond its toe, in widths of that toe, on a path in metres."""
    return (path_length - muscle.optimal_fiber_length * length) / (muscle.tendon_length * K_T) - LR_T / K_T


def tendon_force(stretch: Scalar) -> Scalar:
    return C_T * K_T * softplus(stretch)


def stretch_resistance(muscle: VirtualMuscle, length: Scalar) -> Scalar:
    """PE1, without its viscosity."""
    return C1 * K1 * softplus(length / (muscle.longest_fiber * K1) - LR1 / K1)


def compression(length: Scalar) -> Scalar:
    """The exponential in PE2, which is 1 until the fascicle is squeezed."""
    return exp(maximum(K2 * length - K2 * LR2, 0.0))


def compression_resistance(compressed: Scalar) -> Scalar:
    """PE2."""
    return C2 * compressed - C2


def force_length(fiber: FiberType, length: Scalar) -> Scalar:
    """FL."""
    return exp(-power(absolute((power(length, fiber.beta) - 1.0) / fiber.omega), fiber.rho))


def force_velocity(fiber: FiberType, length: Scalar, is_shortening: Scalar) -> Hyperbola:
    cv = maximum(fiber.cv0 + fiber.cv1 * length, 0.0)
    av = fiber.av0 + (fiber.av1 + fiber.av2 * length) * length
    return Hyperbola(
        slope=where(is_shortening, (1.0 + cv) / -fiber.v_max, (1.0 + av) / -fiber.bv),
        bend=where(is_shortening, cv / fiber.v_max, 1 / fiber.bv),
    )
