"""When a foot strikes the ground and leaves it. A stride runs from one strike to that foot's next."""

import itertools
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array

LOADED = 0.05  # body weights
_SHORTEST_SWING = 0.05  # seconds; less is a bounce
_SHORTEST_STANCE = 0.1  # seconds; less is a scuff
_SETTLING = 0.1  # seconds; a foot that is loaded so soon was on the ground from the start


class Stance(NamedTuple):
    """Rows of the walk."""

    strike: int
    toe_off: int


class Stride(NamedTuple):
    """Rows of the walk."""

    strike: int
    toe_off: int
    next_strike: int


def stances(times: Array, load: np.ndarray, shortest: float = _SHORTEST_STANCE) -> list[Stance]:
    """From one foot's `load` in body weights, or flags. The recording may cut the first and last short."""
    changes = np.flatnonzero(np.diff(load > LOADED, prepend=False, append=False))
    found: list[Stance] = []
    for on, off in changes.clip(max=len(times) - 1).reshape(-1, 2).tolist():
        if found and times[on] - times[found[-1].toe_off] < _SHORTEST_SWING:
            found[-1] = found[-1]._replace(toe_off=off)
        else:
            found.append(Stance(on, off))
    return [stance for stance in found if times[stance.toe_off] - times[stance.strike] > shortest]


def strides(times: Array, own: list[Stance]) -> list[Stride]:
    """The whole strides between one foot's stances."""
    struck = [stance for stance in own if times[stance.strike] - times[0] > _SETTLING]
    return [Stride(*stance, following.strike) for stance, following in itertools.pairwise(struck)]
