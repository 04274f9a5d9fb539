"""The lengths and times of a stride. Lengths are taken along the way that the body goes in that stride."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.gait.events import Stance, Stride
from maegeri.gait.walk import Walk
from maegeri.model.sides import SIDES


class StrideMeasures(NamedTuple):
    """A step is measured between the two feet in their mid-stances. It is NaN if the other foot took none."""

    stride_time: float  # s
    stride_length: float  # m
    step_length: float  # m, by which this foot is put down ahead of the other
    step_width: float  # m, between the feet; negative if they cross
    stance_share: float
    double_support_share: float
    flight_share: float


def measured(walk: Walk, side: str, stride: Stride, stances: Mapping[str, list[Stance]]) -> StrideMeasures:
    """`stances` are those of both feet, by side."""
    times = walk.times
    rows = range(stride.strike, stride.next_strike)
    seconds = times[rows.stop] - times[rows.start]
    travelled = along_the_floor(walk.centre[rows.stop] - walk.centre[rows.start], walk.up)
    length = math.hypot(*travelled)
    forward = travelled / (length or 1.0)
    outward = np.cross(forward, walk.up) * (1 if side == SIDES[0] else -1)

    [other] = set(SIDES) - {side}
    step = np.full(3, np.nan)
    before = [stance for stance in stances[other] if stance.strike < stride.strike]
    if before and times[stride.strike] - times[before[-1].strike] < seconds:
        step = _footprint(walk, side, stride) - _footprint(walk, other, before[-1])
    feet_down = sum(_is_down(own, rows).astype(int) for own in stances.values())
    return StrideMeasures(
        stride_time=float(seconds),
        stride_length=length,
        step_length=float((step * forward).sum()),
        step_width=float((step * outward).sum()),
        stance_share=float((times[stride.toe_off] - times[stride.strike]) / seconds),
        double_support_share=float(np.mean(feet_down == len(SIDES))),
        flight_share=float(np.mean(feet_down == 0)),
    )


def along_the_floor(vector: Array, up: Array) -> Array:
    return np.asarray(vector - (vector * up).sum() * up)


def _footprint(walk: Walk, side: str, stance: Stance | Stride) -> Array:
    return np.asarray(walk.legs[side].foot[(stance.strike + stance.toe_off) // 2])


def _is_down(stances: list[Stance], rows: range) -> NDArray[np.bool_]:
    changes = np.array(stances, int).ravel()
    return np.asarray(np.searchsorted(changes, rows, side="right") % 2 == 1)
