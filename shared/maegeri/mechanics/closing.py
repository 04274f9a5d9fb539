"""Closing a model's loops: the nearest pose and speeds that its constraints allow. All in SI units.

How near is measured with a mobility for each free coordinate. The more mobile ones change more.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial, reduce

import numpy as np

from maegeri.compiler.functions import absolute, maximum
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.constraints import (
    DOUBLE_SOFTNESS,
    ClosedLoop,
    Group,
    correction,
    flat,
    loops_of,
    width_of,
)
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.redundancy import independent

CLOSED = 1e-4
"""Metres or radians by which a loop may stay open."""
NOTICEABLY_OPEN = 1e-3
_EXACT = 1e-11
_GIVEN, _YIELDING = 1e-5, 1e5  # mobilities, beside the usual 1
_LONGEST_MOVE = 0.2  # radians or metres in one step, within which slopes still mean something
_MOST_STEPS = 120
_PULLING_STEPS = 100  # the rest only close
_PULL = 0.5  # of the way back to the given pose; all of it overshoots where a loop is tightly curved
# A straight chain cannot shorten to first order, so a search that sticks begins again from a bent one.
_BENDS = (0.1, -0.1, 0.7, -0.7)
_MOST_STATIONS, _STEPS_AT_A_STATION = 5000, 3


def mobilities(tree: Tree, given: Collection[str]) -> list[float]:
    """Coordinates that are `given` move only if they must, and those that yield move first."""
    return [_GIVEN if c.name in given else _YIELDING if c.yields else 1.0 for c in tree.free]


def gaps_at(pose: Pose) -> list[Group]:
    return [group for loop in loops_of(pose.tree) for group in loop.gaps(pose)]


def least_change(
    groups: Sequence[Group], wanted: Sequence[Scalar], mobility: Sequence[Scalar], softness: float
) -> list[Scalar]:
    """Of each free coordinate or its speed, that changes each gap by as much as is `wanted`."""
    # Kernels give way too much to be led astray by a gap without leverage.
    if softness == DOUBLE_SOFTNESS:
        groups, _ = independent(groups)
    return correction(groups, wanted, partial(_times, mobility), len(mobility), softness).changes


def _times(mobility: Sequence[Scalar], moments: Sequence[Scalar]) -> list[Scalar]:
    return [own * moment for own, moment in zip(mobility, moments, strict=True)]


def closing_step(
    tree: Tree, q: Sequence[Scalar], mobility: Sequence[Scalar], softness: float
) -> list[Scalar]:
    """`q` after one step of Newton's method, which is enough for a loop that is nearly closed."""
    groups = gaps_at(Pose(tree, q))
    changes = least_change(groups, [-gap.size for gap in flat(groups)], mobility, softness)
    return [value + change for value, change in zip(q, changes, strict=True)]


def nearing_step(
    tree: Tree, q: Sequence[Scalar], given: Sequence[Scalar], mobility: Sequence[Scalar], softness: float
) -> list[Scalar]:
    """`q` after a step towards the closed pose that is nearest to the `given` one. It can be traced."""
    pull = [_PULL * (target - value) for target, value in zip(given, q, strict=True)]
    move = _move(gaps_at(Pose(tree, q)), pull, mobility, softness)
    longest: Scalar = reduce(maximum, map(absolute, move))
    share = _LONGEST_MOVE / maximum(longest, _LONGEST_MOVE)
    return [value + share * change for value, change in zip(q, move, strict=True)]


def closed_speeds(
    pose: Pose, speeds: Sequence[Scalar], mobility: Sequence[Scalar], softness: float
) -> list[Scalar]:
    groups = gaps_at(pose)
    changes = least_change(groups, [-gap.rate(speeds) for gap in flat(groups)], mobility, softness)
    return [speed + change for speed, change in zip(speeds, changes, strict=True)]


def widths(tree: Tree, q: Array) -> dict[ClosedLoop, Array]:
    """(poses,) for each loop, by how many metres or radians the poses `q` (free, poses) leave it open."""
    pose = Pose(tree, list(q))
    return {
        loop: np.max([np.full(q.shape[1], width_of(group)) for group in loop.gaps(pose)], axis=0)
        for loop in loops_of(tree)
    }


def widest(tree: Tree, q: Array) -> Array:
    """(poses,), of any loop. One that is undefined counts as wide open."""
    greatest: Array = np.max([np.zeros(q.shape[1]), *widths(tree, q).values()], axis=0)
    return np.nan_to_num(greatest, nan=math.inf)


def closed_poses(tree: Tree, q: Array, mobility: Sequence[float]) -> Array:
    """(free, poses): the nearest to each of the poses `q` whose loops are closed, or as nearly as can be."""
    closed = q.copy()
    open_by = widest(tree, q)
    zigzag = np.array([(-1) ** j * (own >= 1) for j, own in enumerate(mobility)]).reshape(-1, 1)
    for bend in (0.0, *_BENDS):
        [poses] = np.nonzero(open_by > (CLOSED if bend else _EXACT))
        if len(poses) and len(q):
            tried = _search(tree, q[:, poses], q[:, poses] + bend * zigzag, mobility)
            tried_open_by = widest(tree, tried)
            is_better = tried_open_by < open_by[poses]
            closed[:, poses[is_better]] = tried[:, is_better]
            open_by[poses[is_better]] = tried_open_by[is_better]
    return closed


@np.errstate(all="ignore")
def _search(tree: Tree, given: Array, start: Array, mobility: Sequence[float]) -> Array:
    """Newton's method, each step of which also goes part of the way back to the `given` poses."""
    low, high = _clamps(tree)
    # A pose that is given beyond a clamp is not this search's to mend.
    low, high = np.minimum(low, given), np.maximum(high, given)
    q = np.clip(start, low, high)
    for step in range(_MOST_STEPS):
        groups = gaps_at(Pose(tree, list(q)))
        pull = _PULL * (given - q) * (step < _PULLING_STEPS)
        move = np.array(_move(groups, list(pull), mobility, DOUBLE_SOFTNESS))
        is_free = ~(((q <= low) & (move < 0)) | ((q >= high) & (move > 0)))
        if not is_free.all():
            unblocked = np.array(mobility)[:, None] * is_free
            move = np.array(_move(groups, list(pull * is_free), list(unblocked), DOUBLE_SOFTNESS))
        q = np.clip(q + _shortened(move), low, high)
        if not np.abs(move).max() > _EXACT:
            break
    return q


def _move(
    groups: list[Group], pull: Sequence[Scalar], mobility: Sequence[Scalar], softness: float
) -> list[Scalar]:
    """The `pull` on each coordinate, with the least change to it that closes the gaps."""
    wanted = [-gap.size - gap.rate(pull) for gap in flat(groups)]
    changes = least_change(groups, wanted, mobility, softness)
    return [own + change for own, change in zip(pull, changes, strict=True)]


def closed_default(tree: Tree, given: Mapping[str, float] | None = None) -> Array:
    """(free,): the default pose with any `given` coordinates, in the user's units, and its loops closed."""
    stated = np.array(tree.pose(dict(given or {})), float)
    if not tree.model.constraints:
        return stated
    return closed_poses(tree, stated[:, None], mobilities(tree, given or ()))[:, 0]


def tracked_poses(tree: Tree, q: Array, mobility: Sequence[float]) -> Array:
    """As `closed_poses`, for the rows of a motion that gives only some of the coordinates.

    A linkage can be put together in several ways. To keep to one, it is led from its default pose along the
    motion in short moves, and each row starts from there.
    """
    default = closed_default(tree)[:, None]
    is_given = np.array(mobility) == _GIVEN
    course = np.hstack([default, q])
    travelled = np.cumsum(np.abs(np.diff(course[is_given], prepend=default[is_given])).max(axis=0, initial=0))
    stations = np.linspace(0, travelled[-1], min(2 + int(travelled[-1] / _LONGEST_MOVE), _MOST_STATIONS))
    led = np.array([np.interp(stations, travelled, values) for values in course])
    pose = default[:, 0]
    for station in range(len(stations)):
        pose = np.where(is_given, led[:, station], pose)
        for _ in range(_STEPS_AT_A_STATION):
            change = np.array(closing_step(tree, pose.tolist(), mobility, DOUBLE_SOFTNESS)) - pose
            pose = pose + _shortened(change)
        led[:, station] = pose
    starts = np.array([np.interp(travelled[1:], stations, values) for values in led])
    return closed_poses(tree, np.where(is_given[:, None], q, starts), mobility)


def _shortened(moves: Array) -> Array:
    """(free, ...), each to at most the longest move."""
    return np.asarray(moves * (_LONGEST_MOVE / np.maximum(np.abs(moves).max(axis=0), _LONGEST_MOVE)))


def _clamps(tree: Tree) -> tuple[Array, Array]:
    """(free, 1) each."""
    ends = [
        np.multiply(c.range, tree.si_factors[c.name]) if c.clamped and c.range else (-math.inf, math.inf)
        for c in tree.free
    ]
    low, high = np.array(ends).T
    return low[:, None], high[:, None]


def opening_in_words(tree: Tree, q: Array) -> str:
    """Such as `'crank' is open by 12 mm`, for the loop that is widest in any of the poses (free, poses)."""
    loop, open_by = max(widths(tree, q).items(), key=lambda item: item[1].max())
    distances, *angles = loop.gaps(Pose(tree, q[:, open_by.argmax()].tolist()))
    sizes = [f"{1000 * width_of(distances):.3g} mm", *(f"{width_of(a) * 180 / math.pi:.3g}°" for a in angles)]
    return f"'{loop.name}' is open by {' and '.join(sizes)}"
