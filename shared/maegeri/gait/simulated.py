"""A simulated motion as a walk, in the conventions of clinics."""

import math

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis, analyzed
from maegeri.gait.curves import Curves, in_rows, pose_of
from maegeri.gait.stride_measures import along_the_floor
from maegeri.gait.walk import Leg, Walk
from maegeri.mechanics.vectors import IDENTITY, Matrix
from maegeri.mechanics.whole_body import WholeBody, soles, weight_of
from maegeri.model.model import Model
from maegeri.model.sides import SIDES

_START_UP_STRIDES = 1


def simulated_gait(model: Model, motion: Motion, floor_tilt: Matrix = IDENTITY) -> GaitAnalysis | None:
    """None if the model has no two feet on the floor, or takes no whole stride."""
    if not (any(model.gravity) and all(soles(model, side) for side in SIDES)):
        return None
    pose = pose_of(model, motion)
    body = WholeBody(pose, {}, floor_tilt)
    count = len(motion["time"])
    centre = in_rows(body.centre, count)
    up = np.array([*body.up], float)
    travelled = along_the_floor(centre[-1] - centre[0], up)
    curves = Curves(pose, motion, up, forward=travelled / (math.hypot(*travelled) or 1.0))
    legs = {
        side: Leg(in_rows(body.foot(side), count), curves.of_leg(side, ground_force(model, motion, side)))
        for side in SIDES
    }
    return analyzed(Walk(motion["time"], centre, up, legs), _START_UP_STRIDES)


def ground_force(model: Model, motion: Motion, side: str) -> Array:
    """(rows, 3): on one foot or on all, in body weights."""
    newtons = np.zeros((len(motion["time"]), 3))
    for sole in soles(model, side):
        newtons += np.column_stack([motion[f"contact/{sole.name}/force/{axis}"] for axis in "xyz"])
    return np.asarray(newtons / weight_of(model))
