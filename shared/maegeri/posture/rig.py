"""A skeleton's frames and velocities for a batch of poses, from one kernel that serves every request."""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND
from maegeri.settings.folders import kernel_cache
from maegeri.version import source_hash

_LANES = 8
# x @ _CROSSING lists x × e for the three axes e.
_CROSSING = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


class Placed(NamedTuple):
    """`frames` (poses, 3, 4·bodies) has each body's axes and origin. `twists` (poses, 6, links) has each
    moving link's angular velocity, and its linear one at the ground's origin, per unit of its coordinate."""

    frames: Array
    twists: Array


class Rig:
    """Bodies are numbered as in `bodies`, with the ground first."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._last: tuple[bytes, Placed] | None = None
        self.bodies = {
            name: place for place, name in enumerate([GROUND, *(b.name for b in tree.model.bodies)])
        }
        moving = [
            n
            for n, link in enumerate(tree.links)
            if link.displacement and link.displacement.index is not None
        ]
        chains = {-1: np.zeros(len(moving))}
        for number, link in enumerate(tree.links):
            chains[number] = chains[link.parent] + np.equal(moving, number)
        self.moved_by = np.array([chains[tree.link_of_body[name]] for name in self.bodies])  # (bodies, links)
        self.before = np.array([chains[number] for number in moving]).T - np.eye(len(moving)) / 2
        drivers = [link.displacement.index for n in moving if (link := tree.links[n]).displacement]
        plain = drivers == list(range(len(tree.free)))
        self.drivers = (
            None if plain else np.equal.outer(np.array(drivers), np.arange(len(tree.free))).astype(float)
        )
        self._kernel = Kernel.remembered(
            kernel_cache(), f"{source_hash()} rig {tree.signature}", self._build, always=True
        )

    def place(self, q: Array) -> Placed:
        """The last answer is kept, since one posture is looked at many times."""
        if (last := self._last) and last[0] == q.tobytes():
            return last[1]
        values, split = np.ascontiguousarray(self._kernel(q[:, None])[0].T), 12 * len(self.bodies)
        placed = Placed(values[:, :split].reshape(len(q), 3, -1), values[:, split:].reshape(len(q), 6, -1))
        self._last = q.tobytes(), placed
        return placed

    def frames_at(self, q: Array) -> Array:
        """(bodies, 3, 4) in one pose."""
        return np.asarray(self.place(q[None]).frames[0].reshape(3, -1, 4).transpose(1, 0, 2))

    def _build(self) -> Kernel:
        tree, rows = self.tree, np.zeros(1, int)
        pose = Pose(tree, [lane_input(rows, j) for j in range(len(tree.free))])
        placed = [pose.placement(-1, tree.link_of_body[name]) for name in self.bodies]
        by_row = [[[*row, origin] for row, origin in zip(p.rotation, p.origin, strict=True)] for p in placed]
        twists = [
            freedom.in_parent(pose.placement(-1, tree.links[n].parent))
            for n, (_, freedom) in pose.freedoms.items()
        ]
        results: list[Scalar] = [entry for row in range(3) for body in by_row for entry in body[row]]
        results += [
            entry for row in zip(*([*t.angular, *t.linear] for t in twists), strict=True) for entry in row
        ]
        return Kernel(
            Loop(1), results, input_shape=(1, len(tree.free)), lanes=_LANES, cache_folder=kernel_cache()
        )


class Points:
    """Points and directions fixed in bodies. `local` is (n, 4), ending in 1 for a point and else in 0."""

    def __init__(self, rig: Rig, bodies: np.ndarray, local: Array) -> None:
        self._rig, self._moved, self._is_point = rig, rig.moved_by[bodies], local[:, 3:]
        select = np.zeros((len(bodies), len(rig.bodies), 4))
        select[np.arange(len(bodies)), bodies] = local
        self._select = select.reshape(len(bodies), 4 * len(rig.bodies))
        self._rows_moved = self._moved.repeat(3, axis=0)
        self._linear = (self._is_point[..., None] * np.eye(3)).reshape(-1, 3)

    def locate(self, placed: Placed) -> Array:
        """(poses, n, 3)."""
        return self._select @ placed.frames.transpose(0, 2, 1)

    def jacobian(self, placed: Placed, x: Array) -> Array:
        """(poses, 3·n, free), given where the points are."""
        wrenches = np.empty((len(x), len(self._linear), 6))
        wrenches[..., :3], wrenches[..., 3:] = (x @ _CROSSING).reshape(len(x), -1, 3), self._linear
        by_link = wrenches @ placed.twists
        by_link *= self._rows_moved
        return by_link if self._rig.drivers is None else by_link @ self._rig.drivers

    def curvature(self, placed: Placed, x: Array, forces: Array) -> Array:
        """(poses, free, free): the second derivatives of Σ force·point, less those of any joint's own curves.

        For a link i that carries j it is ωᵢ·Σ (velocity of the point by j) × force.
        """
        turning, sliding = placed.twists[:, :3].transpose(0, 2, 1), placed.twists[:, 3:].transpose(0, 2, 1)
        each = np.concatenate(
            [(x[..., None] * forces[:, :, None]).reshape(len(x), -1, 9), forces * self._is_point], axis=2
        )
        carried = self._moved.T @ each
        products, force = carried[..., :9].reshape(len(x), -1, 3, 3), carried[..., 9:]
        moments = (products * turning[:, :, None]).sum(axis=3) - carried[..., :9:4].sum(
            axis=2, keepdims=True
        ) * turning
        moments += (
            sliding[..., [1, 2, 0]] * force[..., [2, 0, 1]] - sliding[..., [2, 0, 1]] * force[..., [1, 2, 0]]
        )
        half = (turning @ moments.transpose(0, 2, 1)) * self._rig.before
        if self._rig.drivers is not None:
            half = self._rig.drivers.T @ half @ self._rig.drivers
        return np.asarray(half + half.transpose(0, 2, 1))
