"""What each accuracy means for a model: its longest step and its floating-point precision."""

import numpy as np

from maegeri.compiler.series import FLOAT32, FLOAT64, Precision
from maegeri.errors import Fault, InputError
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from maegeri.model.model import Model
from maegeri.model.parts import Accuracy

PRECISIONS: dict[Accuracy, Precision] = {"fast": FLOAT32, "standard": FLOAT32, "fine": FLOAT64}
_STEPS: dict[Accuracy, float] = {"fast": 5e-3, "standard": 2.5e-3, "fine": 0.25e-3}
# Hill-type muscles and the other forces react faster than Virtual Muscle does.
_SHORT_STEPS: dict[Accuracy, float] = {"fast": 2.5e-3, "standard": 1.25e-3, "fine": 0.25e-3}
# Radians of the fastest vibration, or time constants, that one step may span. The steppers turn unstable at
# 2.
_PHASES: dict[Accuracy, float] = {"fast": 1.9, "standard": 1.5, "fine": 0.15}


def longest_step(mechanics: Mechanics, pose: Pose, accuracy: Accuracy) -> float:
    """Seconds: the model's own choice, or else the usual step, divided as far as its stiffness needs."""
    relaxations = [1 / force.time_constant() for force in mechanics.forces]
    frequency = max([_fastest_vibration(mechanics, pose), *relaxations])
    if accuracy in mechanics.model.steps:
        return mechanics.model.steps[accuracy]
    usual = _usual_step(mechanics.model, accuracy)
    return usual / max(1.0, float(np.ceil(usual * frequency / _PHASES[accuracy])))


def _usual_step(model: Model, accuracy: Accuracy) -> float:
    has_hill_muscles = any(muscle.kind != "virtual" for muscle in model.muscles)
    is_driven = model.controllers or any(coordinate.prescribed for coordinate in model.coordinates)
    has_lagging_motors = any(actuator.activation_time for actuator in model.actuators)
    others = [model.contacts, model.limits, model.forces, model.constraints, is_driven, has_lagging_motors]
    reacts_fast = has_hill_muscles or any(others)
    return _SHORT_STEPS[accuracy] if reacts_fast else _STEPS[accuracy]


def _fastest_vibration(mechanics: Mechanics, pose: Pose) -> float:
    """Radians per second at `pose`, were every tendon taut, and every stop and obstacle touched."""
    springs = [spring for force in [*mechanics.stops, *mechanics.forces] for spring in force.springs(pose)]
    if not pose.q:
        return 0.0
    mass = np.array(Dynamics(pose).mass_matrix(), dtype=float)
    inertias, directions = np.linalg.eigh(mass)
    if inertias[0] <= 1e-12 * inertias[-1]:
        name = pose.tree.free[int(np.abs(directions[:, 0]).argmax())].name
        message = (
            f"In the starting pose the coordinate '{name}' can change without moving any mass. "
            "Give its bodies mass and inertia, or check that no two axes of its joint line up."
        )
        raise InputError([Fault("model", message)])

    stiffness = np.zeros_like(mass)
    for spring in springs:
        arms = np.array([spring.slopes.get(index, 0.0) for index in range(len(mass))], dtype=float)
        stiffness += spring.stiffness * np.outer(arms, arms)
    whitening = directions / np.sqrt(inertias)
    return float(np.sqrt(max(np.linalg.eigvalsh(whitening.T @ stiffness @ whitening)[-1], 0.0)))
