"""The spring and damper beyond a free coordinate's range, in SI units."""

from dataclasses import dataclass

from maegeri.compiler.functions import absolute, clamp, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Instant, Spring, State
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.loads import Load, OnCoordinates
from maegeri.mechanics.pose import Pose


@dataclass(eq=False)
class StopForce(Force):
    """On the free coordinate `index`. Unlike a limit's, its damper sets in at once."""

    name: str
    index: int
    low: float
    high: float
    stiffness: float
    damping: float

    def overshoot(self, q: Scalar) -> Scalar:
        return q - clamp(q, self.low, self.high)

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        overshoot = self.overshoot(instant.pose.q[self.index])
        damping = where(absolute(overshoot) > 0.0, self.damping, 0.0)
        moment = -self.stiffness * overshoot - damping * instant.speeds[self.index]
        return Action([Load(OnCoordinates({self.index: 1.0}), moment, damping)])

    def springs(self, pose: Pose) -> list[Spring]:
        return [Spring(self.stiffness, {self.index: 1.0})]


def stops_of(tree: Tree) -> list[StopForce]:
    stops = []
    for index, coordinate in enumerate(tree.free):
        if coordinate.stop and coordinate.range:
            unit = tree.si_factors[coordinate.name]
            stated_per = unit if coordinate.stop.per == "degree" else 1.0
            low, high = coordinate.range
            stop = StopForce(
                name=coordinate.name,
                index=index,
                low=low * unit,
                high=high * unit,
                stiffness=coordinate.stop.stiffness / stated_per,
                damping=coordinate.stop.damping / stated_per,
            )
            stops.append(stop)
    return stops
