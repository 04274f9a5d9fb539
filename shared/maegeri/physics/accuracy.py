"""What each accuracy means for a model: its longest step and its floating-point precision."""

import numpy as np

from maegeri.compiler.series import FLOAT32, FLOAT64, Precision
from maegeri.errors import Fault, InputError
from maegeri.model.model import Accuracy
from maegeri.physics.dynamics import Dynamics
from maegeri.physics.kinematics import Tree
from maegeri.physics.muscle import tendon_stiffness
from maegeri.physics.skeleton import joint_stops

PRECISIONS: dict[Accuracy, Precision] = {"fast": FLOAT32, "standard": FLOAT32, "fine": FLOAT64}
_STEPS: dict[Accuracy, float] = {"fast": 5e-3, "standard": 2.5e-3, "fine": 0.25e-3}
# Radians of the fastest vibration that one step may span. Leapfrog turns unstable at 2.
_PHASES: dict[Accuracy, float] = {"fast": 1.9, "standard": 1.5, "fine": 0.15}


def longest_step(tree: Tree, pose: list[float], accuracy: Accuracy) -> float:
    """Seconds: the model's own choice, or else the usual step, divided as far as its stiffness needs."""
    frequency = _fastest_vibration(tree, pose)
    if accuracy in tree.model.steps:
        return tree.model.steps[accuracy]
    return _STEPS[accuracy] / max(1.0, float(np.ceil(_STEPS[accuracy] * frequency / _PHASES[accuracy])))


def _fastest_vibration(tree: Tree, pose: list[float]) -> float:
    """Radians per second at `pose`, were every tendon taut and every stop touched."""
    mass = np.array(Dynamics(tree, pose).mass_matrix(), dtype=float)
    inertias, directions = np.linalg.eigh(mass)
    if inertias[0] <= 1e-12 * inertias[-1]:
        name = tree.free[int(np.abs(directions[:, 0]).argmax())].name
        message = (
            f"In the starting pose the coordinate '{name}' can change without moving any mass. "
            "Give its bodies mass and inertia, or check that no two axes of its joint line up."
        )
        raise InputError([Fault("model", message)])

    stiffness = np.zeros_like(mass)
    for index, stop in joint_stops(tree).items():
        stiffness[index, index] = stop.stiffness
    for muscle in tree.model.muscles:
        slopes = tree.path(muscle.path, pose)[1]
        arms = np.array([slopes.get(index, 0.0) for index in range(len(pose))], dtype=float)
        stiffness += tendon_stiffness(muscle) * np.outer(arms, arms)
    whitening = directions / np.sqrt(inertias)
    return float(np.sqrt(max(np.linalg.eigvalsh(whitening.T @ stiffness @ whitening)[-1], 0.0)))
