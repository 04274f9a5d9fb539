"""Likeness to normal walking, from the published table and with none of the product's gait analysis."""

import csv
import itertools
from functools import cache

import numpy as np

from tests.support.public import PUBLIC

_PUBLISHED = {
    "hip_flexion": ("Hip Flex/Extension", "degree"),
    "knee_flexion": ("Knee Flex/Extension", "degree"),
    "ankle_dorsiflexion": ("Ankle Dorsi/Plantarflexion", "degree"),
    "hip_moment": ("Hip Ext/Flexion", "N m/kg"),
    "knee_moment": ("Knee Ext/Flexion", "N m/kg"),
    "ankle_moment": ("Ankle Dorsi/Plantarflexion", "N m/kg"),
    "hip_power": ("Hip", "W/kg"),
    "knee_power": ("Knee", "W/kg"),
    "ankle_power": ("Ankle", "W/kg"),
    "vertical_force": ("Vertical", "body weight"),
    "forward_force": ("Anterior/Posterior", "body weight"),
    "pelvic_tilt": ("Pelvic Ant/Posterior Tilt", "degree"),
    "pelvic_obliquity": ("Pelvic Up/Down Obliquity", "degree"),
    "pelvic_rotation": ("Pelvic Int/External Rotation", "degree"),
    "hip_adduction": ("Hip Ad/Abduction", "degree"),
    "hip_rotation": ("Hip Int/External Rotation", "degree"),
    "hip_abductor_moment": ("Hip Ab/Adduction", "N m/kg"),
}


@cache
def published_band(name):
    """The mean and the standard deviation at free speed, each (51,).

    The table has the knee's frontal moment after its sagittal one, under the same heading.
    """
    by_percent = {}
    with (PUBLIC / "normal_gait.csv").open() as file:
        for row in csv.DictReader(file):
            if (row["curve"], row["unit"], row["speed"]) == (*_PUBLISHED[name], "free"):
                by_percent.setdefault(row["percent"], (float(row["mean"]), float(row["sd"])))
    return np.array(list(by_percent.values())).T


def likeness(model, motion, tilt_at_rest=12):
    """R² and the error in standard deviations, of the right leg's mean stride after the first 1.5 s."""
    soles = [c.name for c in model.contacts if c.body.endswith("_r") and c.against.body == "ground"]
    load = sum(motion[f"contact/{name}/force/y"] for name in soles) / (
        9.81 * sum(b.mass for b in model.bodies)
    )
    rising = np.flatnonzero(np.diff(1 * (load > 0.05)) == 1) + 1
    strikes = [
        row
        for row in rising
        if row > 1500 and load[row - 100 : row].max() <= 0.05 and load[row : row + 150].min() > 0.02
    ]
    curves = {
        "hip_flexion": motion["hip_flexion_r"] + tilt_at_rest,
        "knee_flexion": -motion["knee_angle_r"],
        "ankle_dorsiflexion": motion["ankle_angle_r"],
        "vertical_force": load,
    }
    scores = []
    for name, values in curves.items():
        strides = [
            np.interp(np.linspace(*ends, 51), range(len(values)), values)
            for ends in itertools.pairwise(strikes)
        ]
        own, (mean, deviation) = np.mean(strides, axis=0), published_band(name)
        scores.append(
            (np.corrcoef(own, mean)[0, 1] ** 2, np.sqrt(np.mean((own - mean) ** 2)) / deviation.mean())
        )
    return tuple(np.mean(scores, axis=0))
