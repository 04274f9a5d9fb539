"""Balance, and the joint torques that hold a posture still."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.posture.rig import Points, Rig
from maegeri.posture.terms import HalfSpaces

_MARGIN = 0.03  # m within the edge of the feet; nobody stands at the very point of toppling


def balance(bodies: np.ndarray, local: Array, forces: Array, soles: Array) -> HalfSpaces | None:
    """Keeps the centre of pressure of `forces` (n, 3) on those points within the `soles` (corners, 3)."""
    corners, weight = _hull(soles[:, ::2]), -forces[:, 1].sum()
    if weight <= 0:
        return None
    if len(corners) < 2:  # it stands on a point
        inward, corners = np.vstack([np.eye(2), -np.eye(2)]), soles[:1, ::2].repeat(4, axis=0)
    else:
        edges = np.roll(corners, -1, axis=0) - corners
        # Soles in one line, as a planar body's, only bound it along that line.
        inward = edges if len(corners) == 2 else np.column_stack([-edges[:, 1], edges[:, 0]])
        inward = inward / np.linalg.norm(inward, axis=1, keepdims=True)
    # About the floor, a vertical force acts where it is, and a level one by its height.
    leaning = inward @ forces[:, ::2].T / weight
    rows = np.zeros((len(corners), len(bodies), 3))
    rows[..., ::2], rows[..., 1] = -inward[:, None] * forces[:, 1, None] / weight, leaning
    edge = np.einsum("ei,ei->e", inward, corners)
    margin = min(_MARGIN, 0.5 * (inward @ corners.mean(axis=0) - edge).min())
    offsets = -edge - margin - leaning.sum(axis=1) * soles[:, 1].min()
    return HalfSpaces(bodies, local, rows.reshape(len(corners), -1), offsets)


def _hull(points: Array) -> Array:
    """The corners of the convex hull, anticlockwise, by Andrew's monotone chain."""
    ordered, hull = sorted(set(map(tuple, points.round(6).tolist()))), []
    for half in (ordered, ordered[::-1]):
        chain: list[tuple[float, ...]] = []
        for x, y in half:
            while (
                len(chain) > 1
                and (chain[-1][0] - chain[-2][0]) * (y - chain[-2][1])
                <= (chain[-1][1] - chain[-2][1]) * (x - chain[-2][0]) + 1e-12
            ):
                chain.pop()
            chain.append((x, y))
        hull += chain[:-1]
    return np.array(hull)


def joint_torques(rig: Rig, q: Array, loaded: Points, forces: Array, root: np.ndarray) -> Array:
    """What each coordinate must exert against `forces` (n, 3) on the first of the `loaded` points.

    The other points are corners of soles. They take the least forces that leave the `root` coordinates free.
    """
    placed = rig.place(q[None])
    jacobian = loaded.jacobian(placed, loaded.locate(placed))[0]
    torques, by_soles = -forces.ravel() @ jacobian[: forces.size], jacobian[forces.size :].T
    if by_soles.size and root.any():
        on_root = by_soles[root]
        torques -= (
            by_soles
            @ on_root.T
            @ np.linalg.solve(on_root @ on_root.T + 1e-12 * np.eye(root.sum()), torques[root])
        )
    return np.asarray(torques)
