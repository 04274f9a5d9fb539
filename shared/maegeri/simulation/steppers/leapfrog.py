"""The skeleton's time step: leapfrog, with stops and other dampers taken implicitly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from maegeri.compiler.functions import absolute, clamp, where
from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.linear import solve
from maegeri.mechanics.loads import Loads
from maegeri.mechanics.pose import Pose
from maegeri.simulation.grid import Grid

# The second pass corrects which stops are touched; with one, a light foot chatters on its stop.
_STOP_PASSES = 2
# Dampers see the speed after this part of a step at the new acceleration in place of the old. At a half,
# the speed is that of the pass itself, but a stiff damper would ring. A little more is as exact, and calm.
_IMPLICIT = 0.5 + 1 / 16


@dataclass(frozen=True)
class JointStop:
    """A coordinate's range, with the spring and damper beyond it, in SI units."""

    low: float
    high: float
    stiffness: float
    damping: float

    def overshoot(self, q: Scalar) -> Scalar:
        return q - clamp(q, self.low, self.high)


class SkeletonReading(NamedTuple):
    """For each free coordinate."""

    speeds: list[Scalar]
    accelerations: list[Scalar]
    stop_moments: list[Scalar]


def joint_stops(tree: Tree) -> dict[int, JointStop]:
    """The stop of each free coordinate that has one."""
    stops = {}
    for index, coordinate in enumerate(tree.free):
        if (stop := coordinate.stop) and coordinate.range:
            factor = tree.si_factors[coordinate.name]
            per = factor if stop.per == "degree" else 1.0
            low, high = coordinate.range
            stops[index] = JointStop(low * factor, high * factor, stop.stiffness / per, stop.damping / per)
    return stops


class Skeleton:
    """The skeleton's state in a loop, which starts in `pose` at `speeds`."""

    def __init__(
        self, loop: Loop, grid: Grid, tree: Tree, pose: Sequence[Scalar], speeds: Sequence[Scalar]
    ) -> None:
        self._loop, self._grid = loop, grid
        self._stops = joint_stops(tree)
        self.q = [loop.carry(value) for value in pose]
        # Speeds and overshoots are those of the middle of the step behind.
        self._speeds = [loop.carry(speed) for speed in speeds]
        self._overshoots = {j: loop.carry(stop.overshoot(pose[j])) for j, stop in self._stops.items()}
        self._accelerations = [loop.carry(0.0) for _ in pose]
        self.pose = Pose(tree, self.q)
        self.predicted_speeds = self._speeds_now(self._accelerations)

    def step(self, loads: Loads) -> SkeletonReading:
        """Moves on to the next pass under `loads`, and returns how it moves at this one."""
        loop, grid = self._loop, self._grid
        dynamics = Dynamics(self.pose)
        bias, mass = dynamics.bias(self.predicted_speeds), dynamics.mass_matrix()
        moments = [loads.moments.get(j, 0.0) - held for j, held in enumerate(bias)]
        reach = _IMPLICIT * grid.behind
        for (i, j), damping in loads.damping.items():
            mass[i][j] = mass[i][j] + (added := reach * damping)
            for row, column in dict.fromkeys([(i, j), (j, i)]):
                moments[row] = moments[row] + added * self._accelerations[column]
        accelerations, stop_moments = self._accelerate(mass, moments)
        for j, a in enumerate(accelerations):
            loop.update(self._accelerations[j], a)
            speed_ahead = loop.update(self._speeds[j], self._speeds[j] + grid.around * a)
            loop.update(self.q[j], self.q[j] + grid.ahead * speed_ahead)
        return SkeletonReading(self._speeds_now(accelerations), accelerations, stop_moments)

    def _speeds_now(self, accelerations: Sequence[Scalar]) -> list[Scalar]:
        return [w + self._grid.half_behind * a for w, a in zip(self._speeds, accelerations, strict=True)]

    def _accelerate(
        self, mass: list[list[Scalar]], moments: list[Scalar]
    ) -> tuple[list[Scalar], list[Scalar]]:
        """The accelerations with the stops' moments added, and those moments.

        A stop's damper acts on the change of overshoot from the middle of the step behind to the
        middle of the step ahead. That is right also for a step in which contact begins or ends.
        """
        grid = self._grid
        reach = grid.around * grid.half_ahead  # how far unit acceleration moves the middle of the step ahead
        accelerations: list[Scalar] = [0.0] * len(moments)
        for _ in range(_STOP_PASSES if self._stops else 1):
            damped, loaded, contacts = [list(row) for row in mass], list(moments), {}
            for j, stop in self._stops.items():
                pushed = reach * accelerations[j]
                ahead = stop.overshoot(self.q[j] + grid.half_ahead * self._speeds[j] + pushed)
                touching = absolute(ahead) > 0.0
                unpushed = where(touching, ahead - pushed, 0.0)
                rate = (unpushed - self._overshoots[j]) * grid.per_around
                loaded[j] = loaded[j] - stop.stiffness * stop.overshoot(self.q[j]) - stop.damping * rate
                damped[j][j] = damped[j][j] + where(touching, stop.damping * grid.half_ahead, 0.0)
                contacts[j] = touching, unpushed
            accelerations = solve(damped, loaded)
        stop_moments: list[Scalar] = [0.0] * len(moments)
        for j, (touching, unpushed) in contacts.items():
            stop, behind = self._stops[j], self._overshoots[j]
            ahead = self._loop.update(behind, where(touching, unpushed + reach * accelerations[j], 0.0))
            damping = stop.damping * (ahead - behind) * grid.per_around
            stop_moments[j] = -stop.stiffness * stop.overshoot(self.q[j]) - damping
        return accelerations, stop_moments
