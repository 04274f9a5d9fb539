"""Virtual Muscle's tendon and fascicle, with an implicit step for the fascicle's stiff velocity.

The symbols and the derivation of the step are in docs/physics.md. Inside this module forces are in
maximal isometric forces, lengths in optimal fibre lengths and velocities in those per second.
"""

import math
from dataclasses import dataclass

from maegeri.compiler.functions import absolute, exp, maximum, minimum, power, sigmoid, softplus, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.errors import Fault, InputError
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.simulation.grid import Grid
from maegeri.simulation.state import StateLoop
from maegeri.simulation.steppers.motor_unit import SHORTEST, Fascicle, MotorUnit, firing_rate, step_unit

C_T, K_T, LR_T = 27.8, 0.0047, 0.964  # tendon
C1, K1, LR1, ETA = 23.0, 0.046, 1.17, 0.01  # PE1, which resists stretch
C2, K2, LR2 = -0.02, -21.0375, 0.70222  # PE2, which resists compression
DENSITY = 1060.0  # kg/m³
SPECIFIC_TENSION = 318_000.0  # N/m²


@dataclass(frozen=True)
class MuscleReading:
    activation: Scalar  # Σ p·Af, from 0 to 1
    fiber_length: Scalar  # m
    tendon_force: Scalar  # N


def resting_length(muscle: VirtualMuscle, path_length: Scalar) -> Scalar:
    """The fascicle length at which tendon and PE1 balance while both are nearly slack."""
    tendon = muscle.tendon_length * (LR_T + K_T * math.log(C1 * K1 / (C_T * K_T)) - K_T * LR1 / K1)
    return (path_length - tendon) / (
        muscle.optimal_fiber_length + K_T * muscle.tendon_length / (K1 * muscle.longest_fiber)
    )


def check_proportions(muscle: VirtualMuscle, path_length: float) -> None:
    """Refuses lengths that no muscle could have in its default pose, which mostly means a wrong unit."""
    fiber, tendon = muscle.optimal_fiber_length, muscle.tendon_length
    if not -fiber < path_length - tendon < 4 * fiber or fiber > 2 * path_length:
        message = (
            f"The default pose gives '{muscle.name}' a path of {path_length:.3g} m, which does not fit "
            f"a tendon of {tendon:g} m and a fibre of {fiber:g} m. Are all three in metres?"
        )
        raise InputError([Fault("model", message)])


def tendon_stiffness(muscle: VirtualMuscle) -> float:
    """N/m, once the tendon is taut."""
    return muscle.max_force * C_T / muscle.tendon_length


def step_muscle(
    loop: StateLoop,
    grid: Grid,
    muscle: VirtualMuscle,
    units: list[MotorUnit],
    excitation: tuple[Scalar, Scalar],
    path_length: Scalar,
    start_path_length: Scalar,
) -> MuscleReading:
    """Takes a muscle through the step behind.

    `excitation` is at the step's start and end, and `path_length` (m) at its end.
    `start_path_length` is the path's length at time zero, for a muscle that starts at rest.
    """
    length = loop.state(f"{muscle.name}/length", resting_length(muscle, start_path_length))
    velocity = loop.state(f"{muscle.name}/velocity", 0.0)
    length_change, velocity_change = loop.carry(0.0), loop.carry(0.0)
    coasted = grid.momentum * length_change
    fascicle = Fascicle(
        length=length + coasted + grid.gain * velocity,
        middle_length=maximum(length + grid.half_stretch * length_change, SHORTEST),
        middle_velocity=velocity + grid.half_stretch * velocity_change,
    )

    activations: dict[FiberType, Scalar] = {}
    for index, unit in enumerate(units):
        f_env = firing_rate(unit.threshold, *excitation)
        af = step_unit(loop, grid, f"{muscle.name}/{index}", unit.fiber, f_env, fascicle)
        activations[unit.fiber] = activations.get(unit.fiber, 0.0) + unit.share * af

    coasting_velocity = velocity + grid.momentum * velocity_change
    new_velocity, force = _balance(
        grid, muscle, activations, path_length, fascicle.length, velocity, coasting_velocity
    )
    loop.update(velocity, new_velocity)
    loop.update(velocity_change, new_velocity - velocity)
    new_length = loop.update(length, length + loop.update(length_change, coasted + grid.gain * new_velocity))
    return MuscleReading(
        sum(activations.values()), muscle.optimal_fiber_length * new_length, muscle.max_force * force
    )


def _balance(
    grid: Grid,
    muscle: VirtualMuscle,
    activations: dict[FiberType, Scalar],
    path_length: Scalar,
    length: Scalar,
    velocity: Scalar,
    coasting_velocity: Scalar,
) -> tuple[Scalar, Scalar]:
    """The new velocity V′ and tendon force, from Newton's law for the mass between tendon and fascicle.

    Elastic forces are linearised about the predicted `length`, which assumed the old `velocity`.
    The force-velocity curve is a ratio of linear terms, so the law is a quadratic in V′.
    """
    l0, guarded = muscle.optimal_fiber_length, maximum(length, SHORTEST)
    stretch = (path_length - l0 * length) / (muscle.tendon_length * K_T) - LR_T / K_T
    tendon = C_T * K_T * softplus(stretch)
    pe1 = C1 * K1 * softplus(length / (muscle.longest_fiber * K1) - LR1 / K1)
    compression = exp(maximum(K2 * guarded - K2 * LR2, 0.0))
    pe2 = C2 * compression - C2
    pe2_slope = where(length < LR2, where(length > SHORTEST, C2 * K2 * compression, 0.0), 0.0)

    activation: Scalar = sum(activations.values())
    isometric = {fiber: share * _force_length(fiber, guarded) for fiber, share in activations.items()}
    # Each of these is a force per unit of V′.
    inertia = (0.5 * DENSITY * l0 * l0 / SPECIFIC_TENSION) * grid.per_gain
    tendon_give = (C_T * l0 / muscle.tendon_length) * sigmoid(stretch) * grid.gain
    pe2_give = pe2_slope * grid.gain * activation

    pull = inertia * coasting_velocity + tendon + tendon_give * velocity
    resistance = inertia + tendon_give + ETA + pe2_give
    surplus = pull - pe1 + pe2_give * velocity - activation * pe2 - sum(isometric.values())
    slope, bend = _force_velocity(isometric, guarded, velocity, shortening=surplus < 0.0)
    # surplus = resistance·V′ + slope·V′/(1 + bend·V′), by the root that passes through zero.
    b = resistance + slope - surplus * bend
    balanced = 2.0 * surplus / (b + sqrt(maximum(b * b + 4.0 * resistance * bend * surplus, 0.0)))
    # A fascicle cannot push, so it lengthens no faster than the tendon alone would make it.
    new_velocity = minimum(balanced, pull / (inertia + tendon_give))
    return new_velocity, maximum(tendon - tendon_give * (new_velocity - velocity), 0.0)


def _force_length(fiber: FiberType, length: Scalar) -> Scalar:
    return exp(-power(absolute((power(length, fiber.beta) - 1.0) / fiber.omega), fiber.rho))


def _force_velocity(
    isometric: dict[FiberType, Scalar], length: Scalar, velocity: Scalar, shortening: Scalar
) -> tuple[Scalar, Scalar]:
    """S and Q in: active force = isometric force + S·V/(1 + Q·V).

    This is exact for one fibre type. For several, Q is the average that is exact at the old `velocity`.
    """
    slopes, bends = [], []
    for fiber, force in isometric.items():
        cv = maximum(fiber.cv0 + fiber.cv1 * length, 0.0)
        av = fiber.av0 + (fiber.av1 + fiber.av2 * length) * length
        slopes.append(force * where(shortening, (1.0 + cv) / -fiber.v_max, (1.0 + av) / -fiber.bv))
        bends.append(where(shortening, cv / fiber.v_max, 1 / fiber.bv))
    if len(isometric) == 1:
        return slopes[0], bends[0]
    weights = [(s + 1e-12) / (1.0 + maximum(q * velocity, 0.0)) for s, q in zip(slopes, bends, strict=True)]
    return sum(slopes), sum(w * q for w, q in zip(weights, bends, strict=True)) / sum(weights)
