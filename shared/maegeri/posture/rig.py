"""A skeleton's frames and joint twists for a batch of poses, from one kernel that serves every request.

The kernel is traced from `Pose`, so there is no forward kinematics here of its own.
"""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.kinematics import GROUND_LINK, Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

_LANES = 8  # poses that the kernel places side by side
_FRAME_ENTRIES = 3 * 4  # of the matrix [rotation | origin]


class Placed(NamedTuple):
    """A batch of poses, in the ground's frame.

    `frames` (poses, 3, 4·bodies) has the bodies' matrices [rotation | origin] side by side.
    `twists` (poses, 6, moving links) has the angular velocity that each moving link adds, and then the linear
    one at the ground's origin, per unit of its coordinate's speed.
    """

    frames: Array
    twists: Array


class _Remembered(NamedTuple):
    q: bytes
    placed: Placed


class Rig:
    """Places the bodies of a tree, and knows which links move which.

    `bodies` numbers the bodies by name, with the ground first.
    `moved_by` (bodies, moving links) is 1 where the link moves the body, and else 0.
    `carries` (moving links, moving links) is 1 where the row's link moves the column's, and ½ on the
    diagonal, so that adding its transpose counts every pair once.
    `drivers` (moving links, free) is 1 where the coordinate drives the link, or None for the identity.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        names = [GROUND, *(body.name for body in tree.model.bodies)]
        self.bodies = {name: number for number, name in enumerate(names)}

        freedoms = Pose.default(tree).freedoms
        moving_links = list(freedoms)
        movers = _movers_of_each_link(tree, moving_links)
        self.moved_by = np.array([movers[tree.link_of_body[name]] for name in names])
        self.carries = np.array([movers[link] for link in moving_links]).T - np.eye(len(moving_links)) / 2
        self.drivers = _driver_matrix([coordinate for coordinate, _ in freedoms.values()], len(tree.free))

        key = f"{source_hash()} rig {tree.signature}"
        self._kernel = Kernel.remembered(kernel_cache(), key, self._trace, always=True)
        self._last: _Remembered | None = None

    def place(self, q: Array) -> Placed:
        """At the poses `q` (poses, free). The last answer is kept, as one posture is looked at many times."""
        key = q.tobytes()
        last = self._last  # read once, since threads share a rig
        if last is not None and last.q == key:
            return last.placed
        results, _ = self._kernel(q[:, None])
        by_pose = np.ascontiguousarray(results.T)
        first_twist = _FRAME_ENTRIES * len(self.bodies)
        placed = Placed(
            frames=by_pose[:, :first_twist].reshape(len(q), 3, -1),
            twists=by_pose[:, first_twist:].reshape(len(q), 6, -1),
        )
        self._last = _Remembered(key, placed)
        return placed

    def frames_at(self, q: Array) -> Array:
        """Each body's [rotation | origin], (bodies, 3, 4), in the one pose `q`."""
        side_by_side = self.place(q[None]).frames[0]
        return np.asarray(side_by_side.reshape(3, -1, 4).transpose(1, 0, 2))

    def _trace(self) -> Kernel:
        size = len(self.tree.free)
        only_row = np.zeros(1, int)
        pose = Pose(self.tree, [lane_input(only_row, column) for column in range(size)])
        results = _frame_entries(pose, list(self.bodies)) + _twist_entries(pose)
        return Kernel(Loop(1), results, input_shape=(1, size), lanes=_LANES, cache_folder=kernel_cache())


def _frame_entries(pose: Pose, bodies: list[str]) -> list[Scalar]:
    """One pose of `Placed.frames`, row by row."""
    rows: list[list[Scalar]] = [[], [], []]
    for name in bodies:
        frame = pose.body(name)
        for row, of_rotation, of_origin in zip(rows, frame.rotation, frame.origin, strict=True):
            row.extend([*of_rotation, of_origin])
    return [entry for row in rows for entry in row]


def _twist_entries(pose: Pose) -> list[Scalar]:
    """One pose of `Placed.twists`, row by row."""
    twists = [pose.freedom_in(GROUND_LINK, link) for link in pose.freedoms]
    columns = [[*twist.angular, *twist.linear] for twist in twists]
    return [entry for row in zip(*columns, strict=True) for entry in row]


def _movers_of_each_link(tree: Tree, moving_links: list[int]) -> dict[int, Array]:
    """For every link: 1 for each of the `moving_links` on its way from the ground, itself included."""
    movers = {GROUND_LINK: np.zeros(len(moving_links))}
    for number, link in enumerate(tree.links):
        movers[number] = movers[link.parent].copy()
        if number in moving_links:
            movers[number][moving_links.index(number)] = 1.0
    return movers


def _driver_matrix(coordinate_of_link: list[int], coordinate_count: int) -> Array | None:
    """`Rig.drivers`. Most skeletons have one link for each coordinate, and are spared the product."""
    if coordinate_of_link == list(range(coordinate_count)):
        return None
    return np.asarray(np.eye(coordinate_count)[coordinate_of_link])
