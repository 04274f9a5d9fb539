"""Where a path's length jumps as the pose changes. It works on arrays of poses, not in a kernel.

A wrap jumps when it lets go of a line or changes sides, and a conditional point when it joins or leaves.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

import numpy as np

from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.paths.route import Route
from maegeri.mechanics.pose import Pose
from maegeri.model.paths import AnyPath, PointPath

# A suspect stretch between two poses is cut into this many, in each of which a smooth change is negligible.
_PARTS = 32
_MOST_SUSPECTS = 64  # of one path; later ones are not looked into


class Jump(NamedTuple):
    row: int  # of the first pose after it
    metres: float  # by which the path lengthens
    surfaces: list[str]  # that it touches on either side; none if a conditional point is the cause


def can_jump(path: AnyPath) -> TypeGuard[PointPath]:
    return isinstance(path, PointPath) and bool(path.wraps or any(point.when for point in path.points))


@np.errstate(all="ignore")  # lines that do not wrap are computed too
def jumps(poses: Pose, path: AnyPath, least: float) -> list[Jump]:
    """Those of at least `least` metres. Each coordinate of the `poses` is (rows,), in the order of time."""
    if not can_jump(path):
        return []
    rows = _suspect_rows(poses, path, least)
    return list(_confirmed(poses, path, least, rows)) if rows else []


def _suspect_rows(poses: Pose, path: PointPath, least: float) -> list[int]:
    """Those at which the length has changed by much more or less than the moment arms explain."""
    shape = np.shape(np.asarray(poses.q[0]))
    length, slopes = Route(poses, path).measure()
    unexplained = np.diff(_spread(length, shape))
    for index, slope in slopes.items():
        by_row = _spread(slope, shape)
        unexplained -= (by_row[:-1] + by_row[1:]) / 2 * np.diff(_spread(poses.q[index], shape))
    # The moment arms jump too, and so may explain a part of a true jump.
    return [int(row) + 1 for row in np.flatnonzero(np.abs(unexplained) > least / 2)[:_MOST_SUSPECTS]]


def _confirmed(poses: Pose, path: PointPath, least: float, rows: list[int]) -> Iterator[Jump]:
    """A jump keeps its size between poses that lie much closer, and a swift but smooth change does not."""
    q = np.array(poses.q)
    between = np.linspace(q[:, np.subtract(rows, 1)], q[:, rows], _PARTS + 1, axis=-1)
    route = Route(Pose(poses.tree, list(between.reshape(len(q), -1))), path)

    def by_suspect(value: Scalar) -> Array:
        """(suspects, parts + 1)"""
        return _spread(value, (between[0].size,)).reshape(between[0].shape)

    lengthening = np.diff(by_suspect(route.measure()[0]))
    is_active = {number: by_suspect(node.active) for number, node in route.nodes.items()}
    wraps = {number: wrap for number, wrap in enumerate(path.wraps, len(path.points)) if number in is_active}
    for suspect, row in enumerate(rows):
        part = int(np.abs(lengthening[suspect]).argmax())
        if not abs(metres := float(lengthening[suspect, part])) >= least:
            continue
        both_sides = {number: flags[suspect, part : part + 2] for number, flags in is_active.items()}
        is_by_a_point = any(np.ptp(both_sides[number]) for number in range(len(path.points)))
        touched = [wrap.surface for number, wrap in wraps.items() if both_sides[number].any()]
        yield Jump(row, metres, [] if is_by_a_point else touched)


def _spread(value: Scalar, shape: tuple[int, ...]) -> Array:
    """A value that does not depend on the pose is a plain number."""
    return np.broadcast_to(np.asarray(value, float), shape)
