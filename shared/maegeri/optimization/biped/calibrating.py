"""Scaling reflexes that were written for one model to the muscles of another.

A reflex reads a fibre in optimal lengths and excites a share of a maximal force, and models of the same leg
differ in both by a factor of two. So each group of muscles is compared with its namesake over a stride.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.gait.anatomy import Anatomy, anatomy_of, leg_length
from maegeri.gait.muscle_groups import muscle_groups
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.model.hill import HillMuscle
from maegeri.model.model import Model
from maegeri.model.sides import side_of, without_side
from maegeri.optimization.biped.wiring import Groups

# Degrees at heel strike, loading, mid-stance, push-off, toe-off, mid-swing and late swing.
_STRIDE = {
    "hip_flexion": [25, 22, 0, -15, -5, 25, 32],
    "hip_adduction": [0, 5, 4, 2, -5, -5, 0],
    "knee_angle": [-5, -20, -8, -10, -40, -62, -25],
    "ankle_angle": [0, -3, 7, 10, -15, -3, 2],
}
_MAIN_JOINTS = {
    "hip_flexion": ("hamstrings", "glut_max", "iliopsoas"),
    "hip_adduction": ("glut_med", "add_mag"),
    "knee_angle": ("bifemsh", "rect_fem", "vasti"),
    "ankle_angle": ("gastroc", "soleus", "tib_ant"),
}
_MOST_UNLIKE = 4.0  # a factor beyond which a muscle is not its namesake's like, and is scaled no further
_DECIMALS = 3  # so that the same leg under other names is left exactly as it is


class _Group(NamedTuple):
    strength: float  # the greatest moment about its main joint, per body weight and leg length
    lengths: Array  # of its fibres in each pose of the stride, in optimal lengths, were the tendons just taut


def calibration(model: Model, anatomy: Anatomy, groups: Groups, reference: Model) -> dict[str, Any]:
    """The encoding's, for those groups that differ from the `reference` model's."""
    ours = _measured(model, anatomy, groups)
    theirs = _measured(reference, anatomy_of(reference), muscle_groups(reference.muscle_names))
    found = {}
    for name in (name for name in ours if name in theirs):
        own, usual = ours[name], theirs[name]
        gain = _within_reason(usual.lengths.std() / max(own.lengths.std(), 1e-9))
        numbers = {
            "strength": _within_reason(own.strength / usual.strength),
            "length_gain": gain,
            "length_shift": round(float(usual.lengths.mean() - gain * own.lengths.mean()), _DECIMALS),
        }
        if tuple(numbers.values()) != (1, 1, 0):
            found[name] = numbers
    return found


def _measured(model: Model, anatomy: Anatomy, groups: Groups) -> dict[str, _Group]:
    """Those of Hill-type muscles whose main joint is free."""
    tree = Tree(model)
    poses = _stride_poses(tree, anatomy)
    places = {coordinate.name: index for index, coordinate in enumerate(tree.free)}
    muscles = {muscle.name: muscle for muscle in model.muscles if isinstance(muscle, HillMuscle)}
    mass = sum(body.mass for body in model.bodies)
    measured = {}
    for name, head_names in groups.items():
        side = side_of(name)
        [joint] = [joint + side for joint, movers in _MAIN_JOINTS.items() if without_side(name) in movers]
        own = anatomy.coordinates.get(joint)
        if not (own and own.name in places and head_names and muscles.keys() >= set(head_names)):
            continue
        heads = [muscles[head] for head in head_names]
        moments, lengths = zip(*(_of_head(head, poses, places[own.name]) for head in heads), strict=True)
        measured[name] = _Group(
            strength=abs(sum(moments)) / (mass * leg_length(model, anatomy, side)),
            lengths=np.average(lengths, axis=0, weights=[head.max_force + 1e-9 for head in heads]),
        )
    return measured


def _stride_poses(tree: Tree, anatomy: Anatomy) -> list[Pose]:
    """Both legs alike."""
    angles = {
        own.name: own.sign * np.array(_STRIDE[without_side(usual)], float)
        for usual, own in anatomy.coordinates.items()
        if without_side(usual) in _STRIDE
    }
    rows = [dict(zip(angles, row.tolist(), strict=True)) for row in np.transpose(list(angles.values()))]
    upright = {own.name: 0.0 for own in anatomy.coordinates.values()}
    return [Pose(tree, tree.pose(upright | row)) for row in rows]


def _of_head(head: HillMuscle, poses: list[Pose], joint: int) -> tuple[float, Array]:
    """Its mean greatest moment about the free coordinate numbered `joint`, and its fibre's lengths."""
    paths = [measure_path(pose, head.path) for pose in poses]
    arm = np.array([path.slopes.get(joint, 0.0) for path in paths], float).mean()
    along = (
        np.array([path.length for path in paths], float) - head.tendon_slack_length
    ) / head.optimal_fiber_length
    pennation = math.radians(head.pennation)
    lengths = np.sqrt(np.maximum(along, 0.0) ** 2 + math.sin(pennation) ** 2)
    return float(head.max_force * math.cos(pennation) * arm), lengths


def _within_reason(factor: float) -> float:
    return round(float(np.clip(factor, 1 / _MOST_UNLIKE, _MOST_UNLIKE)), _DECIMALS)
