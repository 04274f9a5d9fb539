"""A motion's angles, moments, powers and ground forces, in the conventions of clinics."""

import contextlib
from dataclasses import dataclass

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.gait.anatomy import Anatomy, anatomy_of
from maegeri.gait.walk import QUANTITIES
from maegeri.mechanics.heading import Travel, Turning
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import total_mass
from maegeri.model.model import Model
from maegeri.model.sides import SIDES

# Clinics measure from the pelvis's bony landmarks, which slope forward by so many degrees in a body that
# stands upright. A model's pelvis is level then.
TILT_AT_REST = 12.0


@dataclass(frozen=True)
class _Joint:
    """Each is (rows,), and positive where the usual coordinate is."""

    angle: Array  # degrees
    moment: Array  # N m/kg
    power: Array  # W/kg


class Curves:
    """It reads only channels that the motions of every release have. `pose` is that of the motion's rows.

    `forward` is the way that the body goes: (3,), or (rows, 3) if that changes.
    """

    def __init__(
        self, pose: Pose, motion: Motion, up: Array, forward: Array, tilt_at_rest: float = TILT_AT_REST
    ) -> None:
        self._pose = pose
        self._motion = motion
        self._up = up
        self._forward = forward
        self._tilt_at_rest = tilt_at_rest
        self.anatomy = Anatomy({}, {})
        with contextlib.suppress(InputError):  # a body with other legs still has strides and ground forces
            self.anatomy = anatomy_of(pose.tree.model)

    def of_leg(self, side: str, ground_force: Array) -> dict[str, Array]:
        """Those of the `QUANTITIES` that the model has. `ground_force` (rows, 3) is in body weights."""
        curves = self._ground_forces(side, ground_force) | self._pelvis(side) | self._joints(side)
        return {name: curves[name] for name in QUANTITIES if name in curves}

    def _ground_forces(self, side: str, force: Array) -> dict[str, Array]:
        directions = {"vertical_force": self._up, "forward_force": self._forward}
        if "pelvis_tz" in self.anatomy.coordinates:
            directions["medial_force"] = _sign_of(side) * np.cross(self._up, self._forward)
        return {name: (force * direction).sum(axis=1) for name, direction in directions.items()}

    def _pelvis(self, side: str) -> dict[str, Array]:
        if "pelvis_tilt" not in self.anatomy.coordinates:
            return {}
        turning = Travel(self._pose, []).orientation(self.anatomy.bodies["pelvis"])
        roll, yaw, pitch = np.degrees(in_rows(turning, len(self._motion["time"]))).T
        curves = {"pelvic_tilt": self._tilt_at_rest - pitch}
        if "pelvis_list" in self.anatomy.coordinates:
            course = np.degrees(np.arctan2(-self._forward[..., 2], self._forward[..., 0]))
            curves["pelvic_obliquity"] = -_sign_of(side) * roll
            curves["pelvic_rotation"] = _sign_of(side) * ((yaw - course + 180) % 360 - 180)
        return curves

    def _joints(self, side: str) -> dict[str, Array]:
        if not self.anatomy.coordinates:
            return {}
        hip = self._joint("hip_flexion" + side)
        knee = self._joint("knee_angle" + side)
        ankle = self._joint("ankle_angle" + side)
        curves = {
            "hip_flexion": hip.angle + self._tilt_at_rest,
            "knee_flexion": -knee.angle,
            "ankle_dorsiflexion": ankle.angle,
            "hip_moment": -hip.moment,
            "knee_moment": knee.moment,
            "ankle_moment": -ankle.moment,
            "hip_power": hip.power,
            "knee_power": knee.power,
            "ankle_power": ankle.power,
        }
        if "hip_adduction" + side in self.anatomy.coordinates:
            adduction = self._joint("hip_adduction" + side)
            curves |= {"hip_adduction": adduction.angle, "hip_abductor_moment": -adduction.moment}
            curves["hip_power"] = curves["hip_power"] + adduction.power
        if "hip_rotation" + side in self.anatomy.coordinates:
            rotation = self._joint("hip_rotation" + side)
            curves["hip_rotation"] = rotation.angle
            curves["hip_power"] = curves["hip_power"] + rotation.power
        return curves

    def _joint(self, usual: str) -> _Joint:
        """Its moment is that of the muscles, motors and limits together."""
        name, sign = self.anatomy.coordinates[usual]
        motion = self._motion
        newton_metres = motion[f"{name}/moment"] + motion.get(f"{name}/stop_moment", 0.0)
        moment = np.asarray(newton_metres / total_mass(self._pose.tree.model))
        return _Joint(sign * motion[name], sign * moment, moment * np.radians(motion[f"{name}/speed"]))


def pose_of(model: Model, motion: Motion) -> Pose:
    """In all of the motion's rows."""
    tree = Tree(model)
    return Pose(tree, [motion[c.name] * tree.si_factors[c.name] for c in tree.free])


def in_rows(parts: Vector | Turning, rows: int) -> Array:
    """(rows, 3), also where a part is one number for all rows."""
    return np.column_stack([np.broadcast_to(np.asarray(part), rows) for part in parts])


def _sign_of(side: str) -> int:
    return 1 if side == SIDES[0] else -1
