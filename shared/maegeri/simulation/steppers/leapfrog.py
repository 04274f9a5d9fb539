"""The skeleton's time step: leapfrog, with stops and other dampers taken implicitly."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from maegeri.compiler.functions import absolute, where
from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Array, Scalar
from maegeri.mechanics.constraints import Constraint, width_of
from maegeri.mechanics.force import Action, Instant
from maegeri.mechanics.forces.stop import StopForce
from maegeri.mechanics.system import Mechanics
from maegeri.simulation.grid import Grid
from maegeri.simulation.steppers.equations import STOP_ROUNDS, Assembly, Equations, Weights
from maegeri.simulation.steppers.holding import Held, Holding

# Dampers see the speed after this part of a step at the new acceleration in place of the old. At a half,
# the speed is that of the pass itself, but a stiff damper would ring. A little more is as exact, and calm.
_IMPLICIT = 0.5 + 1 / 16


class SkeletonReading(NamedTuple):
    """At a pass. The first three are for each free coordinate."""

    speeds: list[Scalar]
    accelerations: list[Scalar]
    stop_moments: list[Scalar]
    constraints: dict[Constraint, Action]
    openings: list[Scalar]  # of the loops, in metres or radians


class _StopAhead(NamedTuple):
    """A stop in the middle of the step ahead."""

    is_touched: Scalar
    coasting_overshoot: Scalar  # as it would be with no acceleration


class Leapfrog:
    """The skeleton's state in a loop. Coordinates belong to the passes, and speeds to the steps' middles.

    `now` is the skeleton at the pass, with speeds that are predicted from the last accelerations.
    """

    def __init__(
        self, loop: Loop, grid: Grid, mechanics: Mechanics, start: Instant, is_nearly_redundant: bool
    ) -> None:
        """The last says that its loops are, so that each step has to tell which of their gaps count."""
        self._is_nearly_redundant = is_nearly_redundant
        self._loop = loop
        self._grid = grid
        self._mechanics = mechanics
        self.start = start
        self._q = [loop.carry(value) for value in start.pose.q]
        self._speeds = [loop.carry(speed) for speed in start.speeds]
        self._overshoots = {
            stop: loop.carry(stop.overshoot(start.pose.q[stop.index])) for stop in mechanics.stops
        }
        self._accelerations = [loop.carry(0.0) for _ in self._q]
        self.now = mechanics.instant(self._q, self._speeds_at_pass(self._accelerations), grid.times)

    @cached_property
    def midway(self) -> Instant:
        """In the middle of the step behind."""
        q = [value - self._grid.half_behind * w for value, w in zip(self._q, self._speeds, strict=True)]
        return self._mechanics.instant(q, self._speeds, self._grid.middle_behind)

    def step(self, loads: Assembly) -> SkeletonReading:
        """Moves on to the next pass under the stops and `loads`, and returns how it moves at this one."""
        loop = self._loop
        grid = self._grid
        weights = Weights(_IMPLICIT * grid.behind, grid.ahead * grid.around / 12)
        equations = loads.equations(self.now, weights, self._accelerations)
        likely = [w + grid.around * a for w, a in zip(self._speeds, self._accelerations, strict=True)]
        holding = Holding(
            self._mechanics.constraints, grid, self.now, self._speeds, likely, self._is_nearly_redundant
        )
        (accelerations, holding_forces), stop_moments = self._accelerate(equations, holding)
        for j, acceleration in enumerate(accelerations):
            loop.update(self._accelerations[j], acceleration)
            speed_ahead = loop.update(self._speeds[j], self._speeds[j] + grid.around * acceleration)
            loop.update(self._q[j], self._q[j] + grid.ahead * speed_ahead)
        speeds = self._speeds_at_pass(accelerations)
        openings = [width_of(group) for closed in self._mechanics.loops for group in holding.gaps[closed]]
        actions = holding.actions(holding_forces, speeds)
        return SkeletonReading(speeds, accelerations, stop_moments, actions, openings)

    def _speeds_at_pass(self, accelerations: Sequence[Scalar]) -> list[Scalar]:
        return [w + self._grid.half_behind * a for w, a in zip(self._speeds, accelerations, strict=True)]

    def _accelerate(self, equations: Equations, holding: Holding) -> tuple[Held, list[Scalar]]:
        """The accelerations with the stops and constraints added, and the stops' moments.

        A stop's damper acts on the change of overshoot from the middle of the step behind to the
        middle of the step ahead. That is right also for a step in which contact begins or ends.
        """
        held = Held([0.0] * len(self._q), [])
        ahead: dict[StopForce, _StopAhead] = {}
        for _ in range(STOP_ROUNDS if self._overshoots else 1):
            stopped = equations.copy()
            for stop in self._overshoots:
                ahead[stop] = self._add_stop(stopped, stop, held.accelerations[stop.index])
            response = stopped.response()
            held = holding.held(response(stopped.moments), response)

        stop_moments: list[Scalar] = [0.0] * len(self._q)
        for stop, expected in ahead.items():
            stop_moments[stop.index] = self._settle_stop(stop, expected, held.accelerations[stop.index])
        return held, stop_moments

    @cached_property
    def _reach(self) -> Array:
        """How far a unit acceleration moves the middle of the step ahead."""
        return np.asarray(self._grid.around * self._grid.half_ahead)

    def _add_stop(self, equations: Equations, stop: StopForce, acceleration: Scalar) -> _StopAhead:
        """Adds a stop to the equations, as touched or not at this guess of its `acceleration`."""
        grid = self._grid
        j = stop.index
        pushed = self._reach * acceleration
        overshoot = stop.overshoot(self._q[j] + grid.half_ahead * self._speeds[j] + pushed)
        is_touched = absolute(overshoot) > 0.0
        coasting = where(is_touched, overshoot - pushed, 0.0)
        rate = (coasting - self._overshoots[stop]) * grid.per_around
        spring = stop.stiffness * stop.overshoot(self._q[j])
        equations.moments[j] = equations.moments[j] - spring - stop.damping * rate
        equations.mass[j][j] = equations.mass[j][j] + where(is_touched, stop.damping * grid.half_ahead, 0.0)
        return _StopAhead(is_touched, coasting)

    def _settle_stop(self, stop: StopForce, expected: _StopAhead, acceleration: Scalar) -> Scalar:
        """Keeps the overshoot in the middle of the step ahead, and returns the stop's moment."""
        behind = self._overshoots[stop]
        ahead = where(expected.is_touched, expected.coasting_overshoot + self._reach * acceleration, 0.0)
        self._loop.update(behind, ahead)
        damper: Scalar = stop.damping * (ahead - behind) * self._grid.per_around
        return -stop.stiffness * stop.overshoot(self._q[stop.index]) - damper
