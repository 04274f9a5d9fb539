"""OpenSim's force at the limits of a coordinate, in SI units."""

from maegeri.compiler.functions import absolute, maximum, smooth_step
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Instant, Spring, State, force_of
from maegeri.mechanics.loads import Load, OnCoordinates
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.model.forces import Limit
from maegeri.model.model import Model


@force_of.register(Limit)
class LimitForce(Force):
    """Beyond each end of a range, a spring and a damper that set in smoothly over a `transition`."""

    def __init__(self, limit: Limit, model: Model) -> None:
        self.name = limit.name
        self._limit = limit

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        return self.act_with_onset(instant, 0.0)

    def act_with_onset(self, instant: Instant, seconds: Scalar) -> Action:
        """With a damper that takes at least `seconds` to set in, however fast the coordinate moves."""
        limit = self._limit
        pose = instant.pose
        unit = pose.tree.si_factors[limit.coordinate]
        value = pose.tree.coordinates[limit.coordinate].value(pose.q)
        transition = limit.transition * unit
        slopes = pose.tree.force_slopes(limit.coordinate, pose.q)
        speed = rate_of(slopes, instant.speeds)
        per_onset_width = 1.0 / maximum(seconds * absolute(speed), transition)

        elastic: Scalar = 0.0
        damping: Scalar = 0.0
        for outward, end, stiffness in zip((-1.0, 1.0), limit.range, limit.stiffness, strict=True):
            beyond = outward * (value - end * unit)
            elastic = elastic - outward * stiffness / unit * smooth_step(beyond / transition) * beyond
            onset = smooth_step(0.5 + (beyond - transition / 2) * per_onset_width)
            damping = damping + limit.damping / unit * onset
        return Action([Load(OnCoordinates(slopes), elastic - damping * speed, damping)])

    def springs(self, pose: Pose) -> list[Spring]:
        coordinate = self._limit.coordinate
        stiffness = max(self._limit.stiffness) / pose.tree.si_factors[coordinate]
        return [Spring(stiffness, pose.tree.force_slopes(coordinate, pose.q))]
