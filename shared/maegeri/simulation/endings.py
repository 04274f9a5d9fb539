"""How a movement can end before its time: by diverging, or by falling."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from maegeri.compiler.functions import absolute, flag, maximum, where
from maegeri.compiler.loop import Loop, parameter
from maegeri.compiler.trace import Scalar
from maegeri.simulation.grid import Grid

# A step in which a coordinate moves further (radians or metres) no longer follows the equations.
_LONGEST_MOVE = 0.5
WIDEST_OPENING = 0.005
"""Metres or radians. A loop that opens further has been torn."""


class Outcome(StrEnum):
    """How a simulation ended."""

    COMPLETED = "completed"
    DIVERGED = "diverged"
    FELL = "fell"


class Ending(NamedTuple):
    """Flags of one lane. Where no fall is watched for, a lane is never counted as ended."""

    sound: Scalar  # it has not diverged so far
    fallen: Scalar = 0.0  # it lies too low at this pass
    ended_before: Scalar = 0.0  # it fell or diverged at an earlier pass
    ended: Scalar = 0.0  # at this one or earlier


def watch_for_divergence(
    loop: Loop, grid: Grid, speeds: Sequence[Scalar], openings: Sequence[Scalar]
) -> Ending:
    """A NaN or an infinity in a muscle reaches its force and then the speeds, where it stays."""
    fastest_before = loop.carry(0.0)
    fastest: Scalar = fastest_before
    for speed in speeds:
        fastest = maximum(fastest, absolute(speed))
    for opening in openings:  # a torn loop counts as an endless speed, and so is remembered too
        fastest = where(opening > WIDEST_OPENING, math.inf, fastest)
    loop.update(fastest_before, fastest)
    all_speeds: Scalar = sum(map(absolute, speeds))
    is_finite = flag(all_speeds < math.inf)
    return Ending(sound=where(fastest < parameter(_LONGEST_MOVE / grid.ahead.max()), is_finite, 0.0))


def watch_for_a_fall(loop: Loop, grid: Grid, sound: Scalar, height: Scalar, share: float) -> Ending:
    """The body has fallen once its `height` is below that `share` of the first."""
    fallen = flag(height < parameter(share) * at_first_pass(loop, grid, height))
    ended_before = loop.carry(0.0)
    ended = loop.update(ended_before, maximum(ended_before, maximum(fallen, 1.0 - sound)))
    return Ending(sound, fallen, ended_before, ended)


def at_first_pass(loop: Loop, grid: Grid, value: Scalar) -> Scalar:
    kept = loop.carry(0.0)
    return loop.update(kept, where(grid.first, value, kept))
