"""What each accuracy means for a model: its longest step and its floating-point precision."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from maegeri.compiler.series import FLOAT32, FLOAT64, Precision
from maegeri.errors import Fault, InputError
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.forces.contact import Touch, hertz_factor
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.model.model import Accuracy
from maegeri.model.muscle import VirtualMuscle
from maegeri.simulation.steppers.hill import stiffness
from maegeri.simulation.steppers.leapfrog import joint_stops
from maegeri.simulation.steppers.virtual_muscle import tendon_stiffness

PRECISIONS: dict[Accuracy, Precision] = {"fast": FLOAT32, "standard": FLOAT32, "fine": FLOAT64}
_STEPS: dict[Accuracy, float] = {"fast": 5e-3, "standard": 2.5e-3, "fine": 0.25e-3}
# Hill-type muscles, contact and limits react faster than Virtual Muscle does.
_SHORT_STEPS: dict[Accuracy, float] = {"fast": 2.5e-3, "standard": 1.25e-3, "fine": 0.25e-3}
# Radians of the fastest vibration that one step may span. Leapfrog turns unstable at 2.
_PHASES: dict[Accuracy, float] = {"fast": 1.9, "standard": 1.5, "fine": 0.15}
_IMPACT = 30.0  # m/s² of the whole body, at which a contact's stiffness is judged


def longest_step(tree: Tree, pose: list[float], accuracy: Accuracy) -> float:
    """Seconds: the model's own choice, or else the usual step, divided as far as its stiffness needs."""
    frequency = _fastest_vibration(Pose(tree, pose))
    if accuracy in tree.model.steps:
        return tree.model.steps[accuracy]
    model = tree.model
    is_plain = not (model.contacts or model.limits) and all(m.kind == "virtual" for m in model.muscles)
    usual = (_STEPS if is_plain else _SHORT_STEPS)[accuracy]
    return usual / max(1.0, float(np.ceil(usual * frequency / _PHASES[accuracy])))


def _fastest_vibration(pose: Pose) -> float:
    """Radians per second at `pose`, were every tendon taut, and every stop and obstacle touched."""
    mass = np.array(Dynamics(pose).mass_matrix(), dtype=float)
    inertias, directions = np.linalg.eigh(mass)
    if inertias[0] <= 1e-12 * inertias[-1]:
        name = pose.tree.free[int(np.abs(directions[:, 0]).argmax())].name
        message = (
            f"In the starting pose the coordinate '{name}' can change without moving any mass. "
            "Give its bodies mass and inertia, or check that no two axes of its joint line up."
        )
        raise InputError([Fault("model", message)])

    springs = np.zeros_like(mass)
    for spring, slopes in _springs(pose):
        arms = np.array([slopes.get(index, 0.0) for index in range(len(mass))], dtype=float)
        springs += spring * np.outer(arms, arms)
    whitening = directions / np.sqrt(inertias)
    return float(np.sqrt(max(np.linalg.eigvalsh(whitening.T @ springs @ whitening)[-1], 0.0)))


def _springs(pose: Pose) -> Iterator[tuple[float, Slopes]]:
    """Each stiffness, and the slopes of what it acts along."""
    tree, model = pose.tree, pose.tree.model
    for index, stop in joint_stops(tree).items():
        yield stop.stiffness, {index: 1.0}
    for limit in model.limits:
        unit = tree.si_factors[limit.coordinate]
        yield max(limit.stiffness) / unit, tree.force_slopes(limit.coordinate, pose.q)
    for muscle in model.muscles:
        spring = tendon_stiffness(muscle) if isinstance(muscle, VirtualMuscle) else stiffness(muscle)
        yield spring, measure_path(pose, muscle.path)[1]
    load = _IMPACT * sum(body.mass for body in model.bodies)
    for contact in model.contacts:
        touch = Touch(pose, contact)
        yield (
            1.5 * cast(float, hertz_factor(contact)) ** (2 / 3) * load ** (1 / 3),
            touch.slopes(touch.normal),
        )
