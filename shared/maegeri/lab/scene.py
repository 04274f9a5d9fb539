"""A measured trial's moving figure, with the plates and their forces."""

import math
from dataclasses import replace

import numpy as np

from maegeri.formats.motion import Motion
from maegeri.gait.curves import in_rows, pose_of
from maegeri.lab.trial import LabTrial
from maegeri.mechanics.whole_body import centre_of_mass, weight_of
from maegeri.model.model import Model
from maegeri.model.sides import SIDES
from maegeri.report.scene import Scene, SceneFloor, rounded
from maegeri.report.staging import METRES_PER_WEIGHT, rows_shown, simulated_scene
from maegeri.simulation.disturbances import Disturbances

_MOST_FRAMES = 150
_LONGEST = 10.0  # s of a trial that are played


def trial_scene(model: Model, trial: LabTrial, dynamics: Motion, ground: Motion) -> Scene:
    """It is seen from the subject's right, and opens where the measured force is greatest."""
    is_played = dynamics["time"] <= dynamics["time"][0] + _LONGEST
    played = Motion.of(model, {name: values[is_played] for name, values in dynamics.items()})
    rows = rows_shown(model, played, _MOST_FRAMES)
    times = played["time"][rows]
    centre = in_rows(centre_of_mass(pose_of(model, played)), len(played["time"]))[rows]

    def vectors(channel: str) -> np.ndarray:
        return np.column_stack([np.nan_to_num(ground[f"{channel}/{axis}"][rows]) for axis in "xyz"])

    sides = [side for side in SIDES if f"ground{side}/force/y" in ground]
    forces = [vectors(f"ground{side}/force") for side in sides]
    starts = [vectors(f"ground{side}/center_of_pressure") for side in sides]
    arrows = [
        [rounded(start), rounded(start + force * (METRES_PER_WEIGHT / weight_of(model)))]
        for start, force in zip(starts, forces, strict=True)
    ]
    greatest = int(sum((force[:, 1] for force in forces), np.zeros(len(rows))).argmax())
    scene = simulated_scene(model, Disturbances(), played, [], float(times[greatest]), _MOST_FRAMES)
    if not sides:
        return scene
    ahead, _, aside = centre[-1] - centre[0] - np.multiply(trial.belt, times[-1] - times[0])
    floor = float(np.mean([corner[1] for plate in trial.plates for corner in plate] or [0.0]))
    return replace(
        scene,
        forces=arrows,
        plates=trial.plates,
        floor=SceneFloor([0, floor, 0], [0, 1, 0]),
        follow=rounded(centre),
        yaw=math.atan2(aside, ahead),
    )
