"""The time step of Virtual Muscle, which is implicit in the fascicle's stiff velocity.

The symbols and units are those of `mechanics/muscles/virtual.py`.
"""

from typing import NamedTuple

from maegeri.compiler.functions import maximum, minimum, sigmoid, sqrt, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action
from maegeri.mechanics.muscles import virtual
from maegeri.mechanics.muscles.motor_units import SHORTEST
from maegeri.mechanics.muscles.muscle import MuscleReading, pull
from maegeri.mechanics.muscles.virtual import C2, C_T, ETA, K2, LR2, Hyperbola, VirtualMuscleForce
from maegeri.mechanics.paths import measure_path
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.simulation.excitations import Excitation
from maegeri.simulation.grid import Grid
from maegeri.simulation.steppers.motor_unit import Fascicle, step_unit
from maegeri.simulation.steppers.stepping import Pass, step_force


class _Prediction(NamedTuple):
    """The fascicle at the end of a step, before its balance is known."""

    length: Scalar  # were the velocity to stay as it is
    old_velocity: Scalar
    coasting_velocity: Scalar  # were no force to act


class _Balanced(NamedTuple):
    velocity: Scalar
    tendon_force: Scalar


@step_force.register
def _step_virtual_muscle(force: VirtualMuscleForce, at: Pass, excitation: Excitation) -> Action:
    """Backward differences of second order, for both the length and the velocity."""
    loop = at.loop
    grid = at.grid
    muscle = force.muscle
    path = measure_path(at.now.pose, muscle.path)
    ramp = excitation.over_step()
    length = loop.state(f"{muscle.name}/length", force.resting_length(at.skeleton.start.pose))
    velocity = loop.state(f"{muscle.name}/velocity", 0.0)
    length_change = loop.carry(0.0)
    velocity_change = loop.carry(0.0)

    coasted = grid.momentum * length_change
    fascicle = Fascicle(
        length=length + coasted + grid.gain * velocity,
        middle_length=maximum(length + grid.half_stretch * length_change, SHORTEST),
        middle_velocity=velocity + grid.half_stretch * velocity_change,
    )
    activations: dict[FiberType, Scalar] = {}
    for number, unit in enumerate(force.units):
        af = step_unit(at, f"{muscle.name}/{number}", unit, ramp, fascicle)
        activations[unit.fiber] = activations.get(unit.fiber, 0.0) + unit.share * af

    predicted = _Prediction(fascicle.length, velocity, velocity + grid.momentum * velocity_change)
    balanced = _balance(grid, muscle, activations, path.length, predicted)
    loop.update(velocity, balanced.velocity)
    loop.update(velocity_change, balanced.velocity - velocity)
    new_change = loop.update(length_change, coasted + grid.gain * balanced.velocity)
    new_length = loop.update(length, length + new_change)
    reading = MuscleReading(
        activation=sum(activations.values()),
        fiber_length=muscle.optimal_fiber_length * new_length,
        tendon_force=muscle.max_force * balanced.tendon_force,
        fiber_speed=muscle.optimal_fiber_length * balanced.velocity,
    )
    return pull(path, reading)


def _balance(
    grid: Grid,
    muscle: VirtualMuscle,
    activations: dict[FiberType, Scalar],
    path_length: Scalar,
    predicted: _Prediction,
) -> _Balanced:
    """The new velocity V′ and tendon force, from Newton's law for the mass between tendon and fascicle.

    Elastic forces are linearised about the predicted length. The force-velocity curve is a ratio of linear
    terms, so the law is a quadratic in V′.
    """
    length, velocity, coasting_velocity = predicted
    guarded = maximum(length, SHORTEST)
    stretch = virtual.tendon_stretch(muscle, path_length, length)
    tendon = virtual.tendon_force(stretch)
    pe1 = virtual.stretch_resistance(muscle, length)
    compressed = virtual.compression(guarded)
    pe2 = virtual.compression_resistance(compressed)
    pe2_slope = where(length < LR2, where(length > SHORTEST, C2 * K2 * compressed, 0.0), 0.0)

    activation: Scalar = sum(activations.values())
    isometric = {fiber: share * virtual.force_length(fiber, guarded) for fiber, share in activations.items()}
    # Each of these is a force per unit of V′.
    inertia = virtual.fascicle_inertia(muscle) * grid.per_gain
    tendon_give = (C_T * muscle.optimal_fiber_length / muscle.tendon_length) * sigmoid(stretch) * grid.gain
    pe2_give = pe2_slope * grid.gain * activation

    drawing = inertia * coasting_velocity + tendon + tendon_give * velocity
    resistance = inertia + tendon_give + ETA + pe2_give
    surplus = drawing - pe1 + pe2_give * velocity - activation * pe2 - sum(isometric.values())
    slope, bend = _mixed_force_velocity(isometric, guarded, velocity, is_shortening=surplus < 0.0)
    # surplus = resistance·V′ + slope·V′/(1 + bend·V′), by the root that passes through zero.
    b = resistance + slope - surplus * bend
    root = 2.0 * surplus / (b + sqrt(maximum(b * b + 4.0 * resistance * bend * surplus, 0.0)))
    # A fascicle cannot push, so it lengthens no faster than the tendon alone would make it.
    new_velocity = minimum(root, drawing / (inertia + tendon_give))
    return _Balanced(new_velocity, maximum(tendon - tendon_give * (new_velocity - velocity), 0.0))


def _mixed_force_velocity(
    isometric: dict[FiberType, Scalar], length: Scalar, velocity: Scalar, is_shortening: Scalar
) -> Hyperbola:
    """The active force less the isometric one, of all fibre types together.

    This is exact for one type. For several, the bend is the average that is exact at the old `velocity`.
    """
    slopes = []
    bends = []
    for fiber, force in isometric.items():
        curve = virtual.force_velocity(fiber, length, is_shortening)
        slopes.append(force * curve.slope)
        bends.append(curve.bend)
    if len(isometric) == 1:
        return Hyperbola(slopes[0], bends[0])
    weights = [(s + 1e-12) / (1.0 + maximum(q * velocity, 0.0)) for s, q in zip(slopes, bends, strict=True)]
    return Hyperbola(sum(slopes), sum(w * q for w, q in zip(weights, bends, strict=True)) / sum(weights))
