"""Moment arms, as OpenSim defines them also where a coordinate cannot move alone.

The moment arm about a coordinate is how fast a path shortens while that coordinate has unit speed. The others
then move as little as the model allows. The speed of a ball joint's angle is an angular velocity.
"""

from collections.abc import Sequence

import numpy as np

from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.constraints import flat
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.mechanics.redundancy import LEAST_LEVERAGE

_NEGLIGIBLE = 1e-9


def unit_motions(pose: Pose, rows: int) -> dict[str, Slopes]:
    """For each free coordinate in the model's order, the rates of all that its unit speed brings with it."""
    tree = pose.tree
    gaps = [gap.line.slopes for gap in flat(gaps_at(pose))]
    speeds = {name: tree.force_slopes(name, pose.q) for name in tree.coordinates}
    tied = sorted({j for slopes in [*gaps, *(s for s in speeds.values() if len(s) > 1)] for j in slopes})
    motions: dict[str, Slopes] = {c.name: {j: 1.0} for j, c in enumerate(tree.free)}
    if tied:
        names = [name for name, slopes in speeds.items() if slopes.keys() & set(tied)]
        to_speeds = _matrix([speeds[name] for name in names], tied, rows)
        allowed = _allowed(_matrix(gaps, tied, rows))
        nearest = allowed @ np.linalg.pinv(to_speeds @ allowed, rcond=_NEGLIGIBLE)  # (rows, tied, names)
        for name in (tree.free[j].name for j in tied):
            rates = nearest[..., names.index(name)]
            own_speed = (to_speeds[:, names.index(name)] * rates).sum(axis=1, keepdims=True)
            # A coordinate that the loops hold still has no moment arm.
            rates = rates / np.where(own_speed > _NEGLIGIBLE, own_speed, np.inf)
            motions[name] = dict(zip(tied, rates.T, strict=True))
    return {name: motions[name] for name in tree.model.coordinate_names if name in motions}


def moment_arm(path_slopes: Slopes, unit_motion: Slopes) -> Scalar:
    return sum(-path_slopes.get(index, 0.0) * rate for index, rate in unit_motion.items())


def _matrix(quantities: Sequence[Slopes], coordinates: Sequence[int], rows: int) -> Array:
    """(rows, quantities, coordinates)."""
    matrix = np.zeros((rows, len(quantities), len(coordinates)))
    for i, slopes in enumerate(quantities):
        for k, index in enumerate(coordinates):
            matrix[:, i, k] = np.asarray(slopes.get(index, 0.0))
    return matrix


def _allowed(gaps: Array) -> Array:
    """(rows, tied, tied): columns that span the rates which open no gap. The other columns are zero."""
    sizes, directions = np.linalg.eigh(gaps.transpose(0, 2, 1) @ gaps)
    return np.asarray(directions * (sizes < LEAST_LEVERAGE**2)[:, None, :])
