"""A simulated motion as a walk, in the conventions of clinics."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis, analyzed
from maegeri.gait.anatomy import Anatomy, anatomy_of
from maegeri.gait.stride_measures import along_the_floor
from maegeri.gait.walk import QUANTITIES, Leg, Walk
from maegeri.mechanics.heading import Travel, Turning
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import IDENTITY, Matrix, Vector
from maegeri.mechanics.whole_body import WholeBody, soles, total_mass, weight_of
from maegeri.model.model import Model
from maegeri.model.sides import SIDES

# Clinics measure from the pelvis's bony landmarks, which slope forward by so many degrees in a body that
# stands upright. A model's pelvis is level then.
_TILT_AT_REST = 12.0
_START_UP_STRIDES = 1


def simulated_gait(model: Model, motion: Motion, floor_tilt: Matrix = IDENTITY) -> GaitAnalysis | None:
    """None if the model has no two feet on the floor, or takes no whole stride."""
    if not (any(model.gravity) and all(soles(model, side) for side in SIDES)):
        return None
    return analyzed(_Recording(model, motion, floor_tilt).walk(), _START_UP_STRIDES)


def ground_force(model: Model, motion: Motion, side: str) -> Array:
    """(rows, 3): on one foot or on all, in body weights."""
    newtons = np.zeros((len(motion["time"]), 3))
    for sole in soles(model, side):
        newtons += np.column_stack([motion[f"contact/{sole.name}/force/{axis}"] for axis in "xyz"])
    return np.asarray(newtons / weight_of(model))


@dataclass(frozen=True)
class _Joint:
    """Each is (rows,), and positive where the usual coordinate is."""

    angle: Array  # degrees
    moment: Array  # N m/kg
    power: Array  # W/kg


class _Recording:
    """It reads only channels that the motions of every release have."""

    def __init__(self, model: Model, motion: Motion, floor_tilt: Matrix) -> None:
        self._model = model
        self._motion = motion
        tree = Tree(model)
        self._pose = Pose(tree, [motion[c.name] * tree.si_factors[c.name] for c in tree.free])
        self._body = WholeBody(self._pose, {}, floor_tilt)
        self._centre = self._rows(self._body.centre)
        self._up = np.array([*self._body.up], float)
        travelled = along_the_floor(self._centre[-1] - self._centre[0], self._up)
        self._forward = travelled / (math.hypot(*travelled) or 1.0)
        self._anatomy = Anatomy({}, {})
        with contextlib.suppress(InputError):  # a body with other legs still has strides and ground forces
            self._anatomy = anatomy_of(model)

    def walk(self) -> Walk:
        legs = {}
        for side in SIDES:
            curves = self._ground_forces(side) | self._pelvis(side) | self._joints(side)
            in_order = {name: curves[name] for name in QUANTITIES if name in curves}
            legs[side] = Leg(self._rows(self._body.foot(side)), in_order)
        return Walk(self._motion["time"], self._centre, self._up, legs)

    def _ground_forces(self, side: str) -> dict[str, Array]:
        force = ground_force(self._model, self._motion, side)
        directions = {"vertical_force": self._up, "forward_force": self._forward}
        if "pelvis_tz" in self._anatomy.coordinates:
            directions["medial_force"] = _sign_of(side) * np.cross(self._up, self._forward)
        return {name: (force * direction).sum(axis=1) for name, direction in directions.items()}

    def _pelvis(self, side: str) -> dict[str, Array]:
        if "pelvis_tilt" not in self._anatomy.coordinates:
            return {}
        turning = Travel(self._pose, []).orientation(self._anatomy.bodies["pelvis"])
        roll, yaw, pitch = np.degrees(self._rows(turning)).T
        curves = {"pelvic_tilt": _TILT_AT_REST - pitch}
        if "pelvis_list" in self._anatomy.coordinates:
            course = math.degrees(math.atan2(-self._forward[2], self._forward[0]))
            curves["pelvic_obliquity"] = -_sign_of(side) * roll
            curves["pelvic_rotation"] = _sign_of(side) * ((yaw - course + 180) % 360 - 180)
        return curves

    def _joints(self, side: str) -> dict[str, Array]:
        if not self._anatomy.coordinates:
            return {}
        hip = self._joint("hip_flexion" + side)
        knee = self._joint("knee_angle" + side)
        ankle = self._joint("ankle_angle" + side)
        curves = {
            "hip_flexion": hip.angle + _TILT_AT_REST,
            "knee_flexion": -knee.angle,
            "ankle_dorsiflexion": ankle.angle,
            "hip_moment": -hip.moment,
            "knee_moment": knee.moment,
            "ankle_moment": -ankle.moment,
            "hip_power": hip.power,
            "knee_power": knee.power,
            "ankle_power": ankle.power,
        }
        if "hip_adduction" + side in self._anatomy.coordinates:
            adduction = self._joint("hip_adduction" + side)
            curves |= {"hip_adduction": adduction.angle, "hip_abductor_moment": -adduction.moment}
            curves["hip_power"] = curves["hip_power"] + adduction.power
        if "hip_rotation" + side in self._anatomy.coordinates:
            rotation = self._joint("hip_rotation" + side)
            curves["hip_rotation"] = rotation.angle
            curves["hip_power"] = curves["hip_power"] + rotation.power
        return curves

    def _joint(self, usual: str) -> _Joint:
        """Its moment is that of the muscles, motors and limits together."""
        name, sign = self._anatomy.coordinates[usual]
        motion = self._motion
        newton_metres = motion[f"{name}/moment"] + motion[f"{name}/stop_moment"]
        moment = np.asarray(newton_metres / total_mass(self._model))
        return _Joint(sign * motion[name], sign * moment, moment * np.radians(motion[f"{name}/speed"]))

    def _rows(self, parts: Vector | Turning) -> Array:
        """(rows, 3), also where a part is one number for all rows."""
        return np.column_stack(
            [np.broadcast_to(np.asarray(part), len(self._motion["time"])) for part in parts]
        )


def _sign_of(side: str) -> int:
    return 1 if side == SIDES[0] else -1
