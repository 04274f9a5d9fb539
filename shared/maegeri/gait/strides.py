"""The gait cycle, read from a recorded motion. A stride runs from one heel strike to that foot's next."""

import itertools
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.mechanics.whole_body import SIDES, floor_contacts
from maegeri.model.model import Model

_LOADED = 0.05  # body weights
_SHORTEST_SWING, _SHORTEST_STANCE = 0.1, 0.1  # seconds; less is a bounce, or a scuff
CYCLE = np.linspace(0, 100, 101)


class Stride(NamedTuple):
    """Rows of the motion."""

    strike: int
    toe_off: int
    next_strike: int


def ground_force(model: Model, motion: Motion, side: str, axis: str = "y") -> Array:
    """On one foot, in body weights."""
    weight = sum(body.mass for body in model.bodies) * np.linalg.norm(model.gravity) or 1.0
    forces = [motion[f"contact/{name}/force/{axis}"] for name in floor_contacts(model, side)]
    return np.asarray(sum(forces, 0 * motion["time"]) / weight)


def strides(model: Model, motion: Motion, side: str) -> list[Stride]:
    """The whole strides of one leg. If there are several, the first is left out as a start-up."""
    times, stances = motion["time"], list[list[int]]()
    changes = np.flatnonzero(
        np.diff(ground_force(model, motion, side) > _LOADED, prepend=False, append=False)
    )
    for on, off in changes.clip(max=len(times) - 1).reshape(-1, 2).tolist():
        if stances and times[on] - times[stances[-1][1]] < _SHORTEST_SWING / 2:
            stances[-1][1] = off
        else:
            stances.append([on, off])
    stances = [
        [on, off]
        for on, off in stances
        if times[on] > _SHORTEST_SWING and times[off] - times[on] > _SHORTEST_STANCE
    ]
    found = [Stride(on, off, following) for (on, off), (following, _) in itertools.pairwise(stances)]
    return found[1:] or found


def over_cycle(values: Array, own: list[Stride]) -> Array:
    """(strides, 101): the values at each per cent of each stride."""
    return np.array(
        [
            np.interp(np.linspace(s.strike, s.next_strike, len(CYCLE)), np.arange(len(values)), values)
            for s in own
        ]
    )


def gait_measures(model: Model, motion: Motion) -> dict[str, float]:
    """Means over both legs' strides: metres, steps per minute, and the share of a stride in stance."""
    if not (both := [stride for side in SIDES for stride in strides(model, motion, side)]):
        return {}
    (strike, toe_off, following), times = np.array(both).T, motion["time"]
    seconds = times[following] - times[strike]
    lengths = np.hypot(*(motion[f"com/{axis}"][following] - motion[f"com/{axis}"][strike] for axis in "xy"))
    stance = (times[toe_off] - times[strike]) / seconds
    return {
        "stride_length": float(lengths.mean()),
        "cadence": float(120 / seconds.mean()),
        "stance_share": float(stance.mean()),
    }
