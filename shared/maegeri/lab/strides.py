"""The strides of all of a job's trials, as one gait analysis."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.checks import is_gross
from maegeri.dynamics.skeleton import skeleton_of
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis, LegAnalysis
from maegeri.gait.anatomy import Anatomy, standing_pose
from maegeri.gait.curves import TILT_AT_REST, Curves, in_rows, pose_of
from maegeri.gait.cycles import band_with_gaps, in_each_cycle
from maegeri.gait.events import Stance, Stride, strides
from maegeri.gait.feet import feet_of_poses, is_within, resampled
from maegeri.gait.muscle_groups import muscle_groups
from maegeri.gait.stride_measures import StrideMeasures, along_the_floor, measured
from maegeri.gait.walk import ANGLES, FORCES, QUANTITIES, Leg, Walk
from maegeri.lab.trial import LabTrial
from maegeri.mechanics.whole_body import centre_of_mass, weight_of
from maegeri.model.model import Model
from maegeri.model.sides import SIDES

JOINT_LOADS = {"hip_load": "hip_flexion", "knee_load": "knee_angle", "ankle_load": "ankle_angle"}
"""Each with the usual name of a coordinate of its joint."""
# The curves that still hold where the loads do not explain the motion.
_MEASURED = {name for name, each in QUANTITIES.items() if each.unit in (ANGLES, FORCES)}
_UP = np.array([0.0, 1.0, 0.0])
_LONGEST_STRIDE = 4.0  # s; in more, the subject has stood still
_MOSTLY_KNOWN = 0.75  # of a stride's curve. The next step may be unmeasured, and blank the end of the swing
_STRAIGHT = 0.9  # the distance from start to end, as a share of the way that was gone
_HALF_A_STRIDE = 0.55  # s
_FRONT_OF_PELVIS = re.compile("asi", re.IGNORECASE)
_BACK_OF_PELVIS = re.compile("psi|sacr|^s2$", re.IGNORECASE)


def gait_of(model: Model, trials: Sequence[LabTrial]) -> GaitAnalysis | None:
    """None if no trial has a whole stride. Its curves include the muscle groups' and the `JOINT_LOADS`."""
    found: dict[str, list[Stride]] = defaultdict(list)
    measures: dict[str, list[StrideMeasures]] = defaultdict(list)
    cycles: dict[str, dict[str, list[Array]]] = {side: defaultdict(list) for side in SIDES}
    for trial in trials:
        if trial.dynamics is None or trial.ground is None or not trial.timings:
            continue
        walk = _walk(model, trial, trial.dynamics, trial.ground)
        stances = {side: _stances(trial, side, walk.times) for side in SIDES}
        for side, leg in walk.legs.items():
            every = strides(walk.times, stances[side])
            own = [stride for stride in every if _is_sound(trial, stride, walk.times)]
            own = [stride for stride in own if _alternates(stride, side, stances)]
            found[side] += own
            measures[side] += [measured(walk, side, stride, stances) for stride in own]
            for name, values in leg.curves.items():
                each = in_each_cycle(values, own)
                cycles[side][name].extend(each[np.isfinite(each).mean(axis=1) > _MOSTLY_KNOWN])
    legs = {
        side: LegAnalysis(
            strides=found[side],
            measures=measures[side],
            cycles={name: band_with_gaps(np.array(each)) for name, each in cycles[side].items() if each},
        )
        for side in SIDES
        if found[side]
    }
    return GaitAnalysis(legs, course=math.nan, is_planar=False) if legs else None


def _stances(trial: LabTrial, side: str, times: Array) -> list[Stance]:
    own = [(timing.strike, timing.toe_off) for timing in trial.timings if timing.side == side]
    rows = np.interp(np.reshape(own, (-1, 2)), times, np.arange(len(times))).round().astype(int)
    return [Stance(*stance) for stance in rows.tolist()]


def _is_sound(trial: LabTrial, stride: Stride, times: Array) -> bool:
    own = times[stride.strike : stride.next_strike + 1]
    is_ordered = stride.strike < stride.toe_off < stride.next_strike
    is_doubtful = is_within(own, np.reshape(trial.doubtful, (-1, 2))).any()
    return is_ordered and own[-1] - own[0] < _LONGEST_STRIDE and not is_doubtful


def _alternates(stride: Stride, side: str, stances: Mapping[str, list[Stance]]) -> bool:
    """Whether the other foot strikes once in it, unless it is a hop. Else a stance was split or missed."""
    [other] = set(SIDES) - {side}
    between = [stance for stance in stances[other] if stride.strike <= stance.strike < stride.next_strike]
    return len(between) == 1 or not stances[other]


def _walk(model: Model, trial: LabTrial, dynamics: Motion, ground: Motion) -> Walk:
    """Its lengths are those over a treadmill's belt, if there is one."""
    times = dynamics["time"]
    pose = pose_of(model, dynamics)
    carried = np.outer(times - times[0], trial.belt)
    centre = in_rows(centre_of_mass(pose), len(times)) - carried
    curves = Curves(pose, dynamics, _UP, forward_of(times, centre), _tilt_at_rest(model))
    feet = feet_of_poses(times, pose, skeleton_of(model).feet)
    weight = cast(float, weight_of(model))
    legs = {}
    for side, foot in feet.tracks.items():
        force = np.column_stack([ground[f"ground{side}/force/{axis}"] for axis in "xyz"]) / weight
        own = curves.of_leg(side, force) | dict(_of_muscles(model, dynamics, curves.anatomy, side))
        if is_gross(trial.residuals):
            own = {name: values for name, values in own.items() if name in _MEASURED}
        legs[side] = Leg((foot.heel + foot.toe) / 2 - carried, own)
    return Walk(times, centre, _UP, legs)


def forward_of(times: Array, centre: Array) -> Array:
    """(3,) for a straight walk. For one with turns it is (rows, 3), over about a stride around each row."""
    ahead, behind = (resampled(times, centre, times + shift) for shift in (_HALF_A_STRIDE, -_HALF_A_STRIDE))
    ways = (ahead - behind) * (1 - _UP)
    lengths = np.linalg.norm(ways, axis=1, keepdims=True)
    if np.linalg.norm(ways.sum(axis=0)) < _STRAIGHT * lengths.sum():
        return np.asarray(ways / np.maximum(lengths, 1e-9))
    travelled = along_the_floor(centre[-1] - centre[0], _UP)
    return np.asarray(travelled / (math.hypot(*travelled) or 1.0))


def _tilt_at_rest(model: Model) -> float:
    """Degrees by which the line from the back of the pelvis to its front falls, by the markers on those."""
    pelvis = {body.name for body in model.bodies if body.name.lower() == "pelvis"}
    places = standing_pose(model).markers()
    on_pelvis = [marker.name for marker in model.markers if marker.body in pelvis]
    front = [list(places[name]) for name in on_pelvis if _FRONT_OF_PELVIS.search(name)]
    back = [list(places[name]) for name in on_pelvis if _BACK_OF_PELVIS.search(name)]
    if not (front and back):
        return TILT_AT_REST
    forward, up, _ = np.array(front, float).mean(axis=0) - np.array(back, float).mean(axis=0)
    return math.degrees(math.atan2(-up, forward))


def _of_muscles(model: Model, dynamics: Motion, anatomy: Anatomy, side: str) -> Iterator[tuple[str, Array]]:
    """Each group's activation, weighted by its muscles' strength, and each joint's load in body weights."""
    if not any(name.endswith("/reserve") for name in dynamics):
        return
    strengths = {muscle.name: muscle.max_force for muscle in model.muscles}
    for group, muscles in muscle_groups(strengths).items():
        weights = [strengths[name] for name in muscles]
        if group.endswith(side) and any(weights):
            activations = [dynamics[f"{name}/activation"] for name in muscles]
            yield group.removesuffix(side), np.average(activations, axis=0, weights=weights)
    for name, usual in JOINT_LOADS.items():
        if coordinate := anatomy.coordinates.get(usual + side):
            body = next(body.name for body in model.bodies if coordinate.name in body.joint.coordinates)
            force = [dynamics[f"joint/{body}/reaction/{axis}"] for axis in "xyz"]
            yield name, np.linalg.norm(force, axis=0) / weight_of(model)
