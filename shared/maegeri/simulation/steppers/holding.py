"""Constraints in a leapfrog step, after the method SHAKE: their forces close the gaps at the next pass.

With a gap g, its rate ġ at the speeds of the step ahead, and its acceleration γ at constant speeds, the
next gap is g + h·ġ + h²/2·γ. So the forces are chosen to give

    ġ = −h/2·γ − g/H.

H is the longest step. Closing all of g within a much shorter one would only magnify its rounding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.constraints import SINGLE_SOFTNESS, Constraint, Response, correction, flat
from maegeri.mechanics.force import Action, Instant
from maegeri.mechanics.loads import Load
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.redundancy import independent
from maegeri.simulation.grid import Grid


class Held(NamedTuple):
    accelerations: list[Scalar]
    forces: list[Scalar]  # along each gap


class Holding:
    """The constraints at one pass. `speeds` are those of the step behind, and `likely` those ahead."""

    def __init__(
        self,
        constraints: Sequence[Constraint],
        grid: Grid,
        now: Instant,
        speeds: Sequence[Scalar],
        likely: Sequence[Scalar],
        is_nearly_redundant: bool,
    ) -> None:
        self.gaps = {held: held.gaps(now.pose, now.time) for held in constraints}
        self._groups = [group for groups in self.gaps.values() for group in groups]
        longest = float(grid.ahead.max())
        span, per_span = parameter(longest), parameter(1 / longest)
        later = Pose(now.pose.tree, [q + span * w for q, w in zip(now.pose.q, likely, strict=True)])
        later_gaps = [gap for held in constraints for gap in flat(held.gaps(later, now.time + longest))]
        share_of_longest = np.asarray(grid.ahead / longest)

        self._wanted: list[Scalar] = []  # accelerations along the gaps' lines
        for gap, later_gap in zip(flat(self._groups), later_gaps, strict=True):
            bend = (later_gap.size - gap.size) * per_span - gap.rate(likely)  # H/2·γ
            rate_ahead = -share_of_longest * bend - gap.size * per_span
            self._wanted.append((rate_ahead - gap.rate(speeds)) * grid.per_around)
        if is_nearly_redundant:
            self._groups, counts = independent(self._groups)
            self._wanted = [wanted * count for wanted, count in zip(self._wanted, counts, strict=True)]

    def held(self, unconstrained: list[Scalar], response: Response) -> Held:
        gaps = flat(self._groups)
        lacking = [
            a - rate_of(gap.line.slopes, unconstrained) for gap, a in zip(gaps, self._wanted, strict=True)
        ]
        forces, changes = correction(self._groups, lacking, response, len(unconstrained), SINGLE_SOFTNESS)
        return Held([a + change for a, change in zip(unconstrained, changes, strict=True)], forces)

    def actions(self, forces: Sequence[Scalar], speeds: Sequence[Scalar]) -> dict[Constraint, Action]:
        remaining = iter(forces)
        return {
            held: held.action(groups, [Load(gap.line, next(remaining)) for gap in flat(groups)], speeds)
            for held, groups in self.gaps.items()
        }
