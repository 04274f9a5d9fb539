"""A model's bodies for a scene: their shapes, and where they are in each frame."""

import contextlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.documents.recent import Recent
from maegeri.errors import InputError
from maegeri.formats.osim.components import NotCovered
from maegeri.formats.osim.meshes import meshes_of
from maegeri.mechanics.kinematics import Tree
from maegeri.model.origin import Origin
from maegeri.model.skeleton import GROUND
from maegeri.report.scene import BoneMesh, SceneBody, rounded
from maegeri.report.solids import solids_of

_recent_meshes = Recent[dict[str, list[BoneMesh]]](8)


class BodyShapes:
    """The shapes of a tree's bodies, which are the same in every pose."""

    def __init__(self, tree: Tree) -> None:
        origin = tree.model.origin
        self._solids = solids_of(tree)
        self._meshes = _recent_meshes.get(origin.model_dump_json(), lambda: _meshes(origin)) if origin else {}

    def placed(self, frames: Mapping[str, Array]) -> list[SceneBody]:
        """`frames` has each body's rotation beside its origin, (frames, 3, 4), in the ground's frame."""
        stacked = np.array(list(frames.values()))
        positions = rounded(stacked[..., 3])
        rotations = rounded(quaternions(stacked[..., :3]))
        return [
            SceneBody(name, self._solids.get(name, []), self._meshes.get(name, []), position, rotation)
            for name, position, rotation in zip(frames, positions, rotations, strict=True)
            if name != GROUND or name in self._meshes or self._solids.get(name)
        ]


def quaternions(rotations: Array) -> Array:
    """(..., 3, 3) -> (..., 4), as x, y, z, w."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotations, (-2, -1), (0, 1))
    # Each row is the quaternion times four times one of its own parts. The longest is the most exact.
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    longest = np.linalg.norm(multiples, axis=1).argmax(axis=0)
    chosen = np.moveaxis(np.take_along_axis(multiples, longest[None, None], axis=0)[0], 0, -1)
    return np.asarray(chosen / np.linalg.norm(chosen, axis=-1, keepdims=True))


def _meshes(origin: Origin) -> dict[str, list[BoneMesh]]:
    by_body = defaultdict(list)
    # No figure depends on geometry, so a fault in it costs the bones and not the result.
    with contextlib.suppress(InputError, NotCovered):
        for file, scale, frame in meshes_of(origin):
            rotation = rounded(quaternions(frame.rotation))
            by_body[frame.body].append(BoneMesh(file, scale, rounded(frame.origin), rotation))
    return dict(by_body)
