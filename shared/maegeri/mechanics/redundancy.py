"""Gaps that only repeat what the joints or other gaps say, but for the rounding of a model's numbers.

A planar linkage whose right angles are given as 1.5708 has such a gap across its plane. Held exactly, it
would lock the linkage, and with enormous forces.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import flag, maximum, sqrt
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.constraints import Gap, Group, flat
from maegeri.mechanics.loads import OnCoordinates
from maegeri.mechanics.pose import Slopes, add_slopes

LEAST_LEVERAGE = 1e-4
"""Metres of a gap per radian. Less comes of rounding, and holds nothing."""
_NO_LEVERAGE = 1e-10  # that of a gap which repeats the others exactly


class Independent(NamedTuple):
    groups: list[Group]  # the same gaps, but those that do not count have no slopes
    counts: list[Scalar]  # a flag for each gap


def independent(groups: Sequence[Group]) -> Independent:
    counts = [flag(leverage > LEAST_LEVERAGE) for leverage in _leverages(groups)]
    remaining = iter(counts)

    def kept(gap: Gap, count: Scalar) -> Gap:
        return gap._replace(line=OnCoordinates({j: slope * count for j, slope in gap.line.slopes.items()}))

    return Independent([[kept(gap, next(remaining)) for gap in group] for group in groups], counts)


def is_nearly_redundant(groups: Sequence[Group]) -> bool:
    """Whether a gap at one plain pose repeats the others, but not exactly."""
    leverages = np.array(_leverages(groups), float)
    return bool(np.any((leverages > _NO_LEVERAGE) & (leverages <= LEAST_LEVERAGE)))


def _leverages(groups: Sequence[Group]) -> list[Scalar]:
    """How much of each gap's slopes those before it do not have, by Gram and Schmidt's method."""
    directions: list[Slopes] = []
    leverages = []
    for gap in flat(groups):
        rest = dict(gap.line.slopes)
        for direction in directions:
            add_slopes(rest, direction, -sum(slope * rest.get(j, 0.0) for j, slope in direction.items()))
        leverage = sqrt(sum(slope * slope for slope in rest.values()))
        per_leverage = flag(leverage > LEAST_LEVERAGE) / maximum(leverage, LEAST_LEVERAGE)
        directions.append({j: slope * per_leverage for j, slope in rest.items()})
        leverages.append(leverage)
    return leverages
