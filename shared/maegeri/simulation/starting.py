"""Where a movement starts: with prescribed coordinates on their curves, and loops closed. SI units."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np

from maegeri.compiler.functions import maximum
from maegeri.compiler.trace import Expr, Scalar
from maegeri.errors import Fault, InputError, listed
from maegeri.mechanics.closing import (
    CLOSED,
    closed_poses,
    closed_speeds,
    closing_step,
    gaps_at,
    mobilities,
    nearing_step,
    opening_in_words,
    widest,
)
from maegeri.mechanics.constraints import DOUBLE_SOFTNESS, SINGLE_SOFTNESS, flat
from maegeri.mechanics.force import Instant
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.undefined import undefined_formulas

_LEAST_MOBILITY = 1e-3  # in a kernel, of the greatest; single precision can hold no wider range
# Each halves what is left, once the first few have brought a searched loop within reach.
_NEARING_STEPS = 24
_CLOSING_STEPS = 2  # of Newton's method, for a loop that is nearly closed


class Outset(NamedTuple):
    """By free coordinate."""

    q: list[Scalar]
    speeds: list[Scalar]


def stated_start(mechanics: Mechanics, given: Mapping[str, float]) -> Outset:
    """From coordinates and speeds in the user's units. `Scenario` says what those left out take."""
    tree = mechanics.tree
    speeds: list[Scalar] = []
    for coordinate in tree.free:
        default = 0.0 if coordinate.name in given else coordinate.default_speed
        speeds.append(given.get(f"{coordinate.name}/speed", default) * tree.si_factors[coordinate.name])
    start = Outset(list(tree.pose(dict(given))), speeds)
    for prescription in mechanics.prescriptions:
        start.q[prescription.index], start.speeds[prescription.index] = prescription.wanted(0.0)
    return start


def assembled_start(mechanics: Mechanics, given: Mapping[str, float]) -> Outset:
    """The nearest to the stated one that closes the loops. All numbers must be plain, not traced."""
    tree = mechanics.tree
    stated = stated_start(mechanics, given)
    for coordinate, value, speed in zip(tree.free, *stated, strict=True):
        if not math.isfinite(cast(float, value + speed)):
            raise InputError(
                [Fault("model", f"The curve of '{coordinate.name}' has no value or no speed at time zero.")]
            )
    if undefined := undefined_formulas(tree, stated.q):
        raise InputError(
            [Fault("model", f"The formula of {listed(undefined)} is undefined in the starting pose.")]
        )
    if not mechanics.loops:
        return stated
    closed = closed_poses(tree, np.array(stated.q).reshape(-1, 1), _of_coordinates(mechanics, given))
    if widest(tree, closed) > CLOSED:
        message = (
            f"No pose was found that closes the model's loops: {opening_in_words(tree, closed)} at best. "
            "Check its points, and that no lock, clamp or prescribed coordinate keeps it from closing."
        )
        raise InputError([Fault("model", message)])
    q = closed[:, 0].tolist()
    mobility = _by_size(_of_speeds(mechanics, given), stated.speeds)
    return Outset(q, closed_speeds(Pose(tree, q), stated.speeds, mobility, DOUBLE_SOFTNESS))


def searched_start(mechanics: Mechanics, given: Mapping[str, float], at_means: Outset) -> Outset:
    """The same with searched numbers. Each lane closes its own loops, from the start at their means."""
    tree = mechanics.tree
    stated = stated_start(mechanics, given)
    if not mechanics.loops:
        return stated
    q = [
        own if c.prescribed else usual for c, own, usual in zip(tree.free, stated.q, at_means.q, strict=True)
    ]
    sizes = [gap.size for gap in flat(gaps_at(Pose(tree, q)))]
    if not any(isinstance(value, Expr) for value in [*stated.q, *stated.speeds, *sizes]):
        return at_means
    for _ in range(_NEARING_STEPS):
        q = nearing_step(tree, q, stated.q, _narrowed(_of_coordinates(mechanics, given)), SINGLE_SOFTNESS)
    mobility = _by_size(_narrowed(_of_speeds(mechanics, given)), stated.speeds)
    return Outset(q, closed_speeds(Pose(tree, q), stated.speeds, mobility, SINGLE_SOFTNESS))


def closed_again(mechanics: Mechanics, start: Outset, given: Mapping[str, float]) -> Instant:
    """For a kernel, whose start may have been nudged since it was assembled."""
    q, speeds = start
    steps = range(_CLOSING_STEPS if mechanics.loops else 0)
    for _ in steps:
        q = closing_step(mechanics.tree, q, _narrowed(_of_coordinates(mechanics, given)), SINGLE_SOFTNESS)
    pose = Pose(mechanics.tree, q)
    for _ in steps:  # the second takes up what the softness left
        speeds = closed_speeds(pose, speeds, _narrowed(_of_speeds(mechanics, given)), SINGLE_SOFTNESS)
    return Instant(pose, speeds)


def _by_size(mobility: Sequence[float], speeds: Sequence[Scalar]) -> list[Scalar]:
    """As in OpenSim, a fast coordinate gives up a share of its speed, and a slow one an amount."""
    return [
        maximum(speed * speed, 1.0) if own == 1 else own for own, speed in zip(mobility, speeds, strict=True)
    ]


def _of_coordinates(mechanics: Mechanics, given: Mapping[str, float]) -> list[float]:
    return _unless_prescribed(mechanics, mobilities(mechanics.tree, given))


def _of_speeds(mechanics: Mechanics, given: Mapping[str, float]) -> list[float]:
    named = {key.removesuffix("/speed") for key in given if key.endswith("/speed")}
    return _unless_prescribed(mechanics, [min(own, 1.0) for own in mobilities(mechanics.tree, named)])


def _unless_prescribed(mechanics: Mechanics, mobility: Sequence[float]) -> list[float]:
    return [0.0 if c.prescribed else own for c, own in zip(mechanics.tree.free, mobility, strict=True)]


def _narrowed(mobility: Sequence[float]) -> list[float]:
    greatest = max(mobility, default=0.0)
    return [own and max(own / greatest, _LEAST_MOBILITY) for own in mobility]
