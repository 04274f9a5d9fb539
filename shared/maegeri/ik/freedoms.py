"""What inverse kinematics must know of each free coordinate, in SI units."""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.vectors import ORIGIN
from maegeri.model.skeleton import GROUND

_TURN = 2 * np.pi


class Freedoms:
    """Every array has one entry per free coordinate.

    `root` marks those of the `root_body`, which moves freely over the ground, and `heading` is the one
    that turns it about the vertical. `low` and `high` are hard bounds. `soft_low` and `soft_high` say where
    an angle is expected, which only breaks ties. `limbs` (n, free) flag each joint's coordinates, alone
    and with all beyond it.
    """

    def __init__(self, tree: Tree) -> None:
        count, carried = len(tree.free), _carried(tree)
        self.default = np.array(tree.pose({}))
        self.is_angle = np.array([tree.si_factors[c.name] != 1 for c in tree.free])
        floats = [
            n
            for n, own in carried.items()
            if (own & ~self.is_angle).sum() >= 2 and (own & self.is_angle).any()
        ]
        self.root_body = floats[0] if floats else None
        self.root = carried[floats[0]] if floats else np.zeros(count, bool)
        self.heading = _heading(tree, self.root_body) if self.root_body else None

        ranges = np.array(
            [np.multiply(c.range or (-np.inf, np.inf), tree.si_factors[c.name]) for c in tree.free]
        )
        clamped = np.array([c.clamped for c in tree.free])
        if self.heading is not None:
            ranges[self.heading] = -np.inf, np.inf
        self.low, self.high = np.where(clamped[:, None], ranges, [-np.inf, np.inf]).T
        self.periodic = self.is_angle & np.isinf(self.low) & _only_turn(tree)
        reach = np.pi * self.is_angle
        self.soft_low, self.soft_high = np.clip(ranges.T, self.default - reach, self.default + reach)
        self.middle = (self.soft_low + self.soft_high) / 2
        # A knee that slides along splines could fit a longer leg by turning right round.
        confined = self.is_angle & np.isinf(self.low) & ~self.periodic
        self.low, self.high = self.low.copy(), self.high.copy()
        self.low[confined] = np.minimum(self.middle - np.pi, np.fmax(ranges[:, 0], -1e3))[confined]
        self.high[confined] = np.maximum(self.middle + np.pi, np.fmin(ranges[:, 1], 1e3))[confined]

        limbs = []
        for body in tree.model.bodies:
            if (own := carried[body.name] & ~carried[body.parent]).any():
                beyond = np.any([others for others in carried.values() if others[own].all()], axis=0)
                limbs += [own, beyond & ~carried[body.parent]]
        self.limbs = np.array(limbs)

    def wrapped(self, q: Array, near: Array) -> Array:
        """(..., free) with whole turns taken off, to lie as close to `near` as can be."""
        return np.asarray(q - self.periodic * _TURN * np.rint((q - near) / _TURN))

    def excess(self, q: Array) -> Array:
        """(..., free): the radians by which angles lie outside their ranges."""
        beyond = np.abs(self.wrapped(q, self.middle) - self.middle) - (self.soft_high - self.middle)
        return np.asarray(np.maximum(beyond, 0.0) * self.is_angle)


def _carried(tree: Tree) -> dict[str, np.ndarray]:
    """For each body from the root outwards, flags for the coordinates that move it."""
    carried = {GROUND: np.zeros(len(tree.free), bool)}
    for body in tree.model.bodies_from_root():
        names = [
            axis.coordinate for axis in body.joint.rotations + body.joint.translations if axis.coordinate
        ]
        carried[body.name] = carried[body.parent].copy()
        carried[body.name][[j for name in names if (j := tree.coordinates[name].index) is not None]] = True
    return carried


def _heading(tree: Tree, body: str) -> int | None:
    chain, number = [], tree.link_of_body[body]
    while number >= 0:
        chain.append(link := tree.links[number])
        number = link.parent
    placed, q, heading = ORIGIN, tree.pose({}), None
    for link in reversed(chain):
        if link.displacement and abs(placed.rotation.times(link.turn).y) > 0.9:
            heading = link.displacement.index if heading is None else heading
        placed = placed @ link.placement(q)
    return heading


def _only_turn(tree: Tree) -> np.ndarray:
    """Whether a whole turn of a coordinate leaves every body where it was."""
    same = np.ones(len(tree.free), bool)
    for link in tree.links:
        if link.displacement and (index := link.displacement.index) is not None:
            before, after = np.full(2, link.displacement.function(np.array([0.1234, 0.1234 + _TURN])))
            same[index] &= abs(np.sin((after - before) / 2) if any(link.turn) else after - before) < 1e-9
    return same
