"""Balance, and the joint torques that hold a posture still. The floor is level, and y points up."""

from typing import NamedTuple, TypeAlias

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.redundancy import independent
from maegeri.posture.half_spaces import HalfSpaces
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.points import BodyPoints, PointKinematics, joined

_VERTICAL = 1  # y
_LEVEL = slice(0, 3, 2)  # x and z
_MARGIN = 0.03  # m within the edge of the feet; nobody stands at the very point of toppling
_MOST_MARGIN_SHARE = 0.5  # of the way from an edge to the middle, so that small feet keep some room
_CORNER_DECIMALS = 6  # corners that agree to a micrometre are one
_STRAIGHT = 1e-12  # m²; a corner that turns by no more than this lies on an edge
_REGULARISATION = 1e-12  # lets soles on a line or a point, which cannot take every moment, still be solved

_OF_FLOATING = 1e4  # the weight of a floating body's torques, which no joint exerts

_Corner: TypeAlias = tuple[float, float]


class Loads(NamedTuple):
    """`forces` (n, 3) in newtons and in the ground's frame, on n `points`."""

    points: BodyPoints
    forces: Array


class _Edges(NamedTuple):
    """The outline of the base of support, in x and z."""

    corners: Array  # a point on each edge, (edges, 2)
    inward: Array  # each edge's unit normal, (edges, 2)


def balance(loads: Loads, soles: Array) -> HalfSpaces | None:
    """Keeps the centre of pressure within the outline of the `soles` (corners, 3). None if nothing presses.

    For forces f at points x and the weight W = −Σ f_y, the centre of pressure is
    Σ (−f_y·x_level + f_level·(x_y − floor)) / W. It is linear in x, and so is its distance from each edge.
    """
    vertical_forces = loads.forces[:, _VERTICAL]
    weight = -vertical_forces.sum()
    if weight <= 0:
        return None
    corners, inward = _base_of_support(soles[:, _LEVEL])

    by_height = inward @ loads.forces[:, _LEVEL].T / weight
    jacobian = np.zeros((len(corners), loads.points.count, 3))
    jacobian[..., _LEVEL] = -inward[:, None] * vertical_forces[:, None] / weight
    jacobian[..., _VERTICAL] = by_height

    edge_offsets = np.einsum("ei,ei->e", inward, corners)
    middle_to_edges = inward @ corners.mean(axis=0) - edge_offsets
    margin = min(_MARGIN, _MOST_MARGIN_SHARE * middle_to_edges.min())
    floor = soles[:, _VERTICAL].min()
    offsets = -edge_offsets - margin - by_height.sum(axis=1) * floor
    return HalfSpaces(loads.points, jacobian.reshape(len(corners), -1), offsets)


def _base_of_support(points: Array) -> _Edges:
    """Around `points` (n, 2) on the floor."""
    corners = _convex_hull(points)
    if len(corners) < 2:  # it stands on a point, which is a square of no size
        return _Edges(corners=points[:1].repeat(4, axis=0), inward=np.vstack([np.eye(2), -np.eye(2)]))
    sides = np.roll(corners, -1, axis=0) - corners
    # Soles in one line, as a planar body's, only bound it along that line.
    is_line = len(corners) == 2
    inward = sides if is_line else np.column_stack([-sides[:, 1], sides[:, 0]])
    return _Edges(corners, inward / np.linalg.norm(inward, axis=1, keepdims=True))


def _convex_hull(points: Array) -> Array:
    """Its corners, anticlockwise, by Andrew's monotone chain."""
    ordered = sorted({(x, y) for x, y in points.round(_CORNER_DECIMALS).tolist()})
    lower = _left_turning_chain(ordered)
    upper = _left_turning_chain(ordered[::-1])
    return np.array(lower[:-1] + upper[:-1])  # each ends where the other begins


def _left_turning_chain(ordered: list[_Corner]) -> list[_Corner]:
    chain: list[_Corner] = []
    for corner in ordered:
        while len(chain) > 1 and not _turns_left(chain[-2], chain[-1], corner):
            chain.pop()
        chain.append(corner)
    return chain


def _turns_left(a: _Corner, b: _Corner, c: _Corner) -> bool:
    """Whether (b − a) × (c − a) is positive."""
    ax, ay = a
    bx, by = b
    cx, cy = c
    return (bx - ax) * (cy - ay) > (by - ay) * (cx - ax) + _STRAIGHT


class Statics:
    """The joint torques that bear the `loads`, with the body standing on `soles`, which may be none."""

    def __init__(self, mannequin: Mannequin, loads: Loads, soles: BodyPoints) -> None:
        self._mannequin = mannequin
        self._forces = loads.forces.ravel()
        self._kinematics = PointKinematics(mannequin.rig, joined(loads.points, soles))

    def torques(self, q: Array) -> Array:
        """What each free coordinate exerts to hold the pose `q`, in N m or N: τ = −Jᵀf − J_solesᵀr.

        The ground's reactions r at the corners of the soles are the least that leave τ = 0 at the root.
        Closed loops bear what leaves the least Σ τ², and a floating body before all else.
        """
        placed = self._mannequin.rig.place(q[None])
        [jacobian] = self._kinematics.jacobian(placed, self._kinematics.locate(placed))
        load_rows = len(self._forces)
        by_reactions = jacobian[load_rows:].T
        torques = self._with_ground(-self._forces @ jacobian[:load_rows], by_reactions)
        if not self._mannequin.model.constraints:
            return torques
        by_loops = self._with_ground(self._loop_slopes(q), by_reactions)
        floating = self._mannequin.model.floating_coordinates()
        weights = np.array([_OF_FLOATING if c.name in floating else 1.0 for c in self._mannequin.tree.free])
        forces = np.linalg.lstsq(by_loops * weights[:, None], torques * weights)[0]
        return np.asarray(torques - by_loops @ forces)

    def _with_ground(self, torques: Array, by_reactions: Array) -> Array:
        """What is left of `torques` (free, ...) once the ground has taken up those at the root."""
        is_root = self._mannequin.is_root
        if not (by_reactions.size and is_root.any()):
            return torques
        on_root = by_reactions[is_root]
        normal_matrix = on_root @ on_root.T + _REGULARISATION * np.eye(len(on_root))
        return np.asarray(
            torques - by_reactions @ on_root.T @ np.linalg.solve(normal_matrix, torques[is_root])
        )

    def _loop_slopes(self, q: Array) -> Array:
        """(free, gaps)."""
        gaps = flat(independent(gaps_at(Pose(self._mannequin.tree, q.tolist()))).groups)
        return np.array([[gap.line.slopes.get(j, 0.0) for gap in gaps] for j in range(len(q))])
