"""A force and a torque from outside that are given in time, in SI units."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.curves import OfOne, function_of
from maegeri.mechanics.force import Action, Force, Instant, Output, State, by_axis, force_of
from maegeri.mechanics.forces.outputs import FORCE, POWER, TORQUE
from maegeri.mechanics.loads import AppliedWrench, AtPoint, Load, power_of
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.relative import Pair
from maegeri.mechanics.vectors import ORIGIN, Vector
from maegeri.model.curves import TimeCurve
from maegeri.model.elements import PrescribedForce
from maegeri.model.model import Model
from maegeri.model.skeleton import Frame, Place


@force_of.register(PrescribedForce)
class GivenForce(Force):
    """Its outputs are in the ground's frame."""

    outputs: ClassVar[Mapping[str, Output]] = {**FORCE, **TORQUE, **POWER}

    def __init__(self, part: PrescribedForce, model: Model) -> None:
        self.name = part.name
        self.part = part
        self._force = _functions(part.force)
        self._torque = _functions(part.torque)
        self._point = _functions(part.point)

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        """The `excitation` is ignored."""
        return self.act_in_part(instant, 1.0)

    def act_in_part(self, instant: Instant, share: Scalar) -> Action:
        """With only a `share` of its force and torque."""
        part = self.part
        frame = Frame.model_construct(body=part.body, location=part.location, orientation=part.orientation)
        pair = Pair(instant.pose, Place(), frame)
        axes = pair.second if part.force_in == "body" else ORIGIN
        force = axes.rotation.times(_at(instant.time, self._force)) * share
        torque = axes.rotation.times(_at(instant.time, self._torque)) * share
        point = _at(instant.time, self._point)
        if part.point_in == "body" or not part.point:
            point = pair.second.locate(point)
        loads = loads_from_outside(instant.pose, AppliedWrench(part.body, point, force, torque))
        outputs = by_axis("force", force) | by_axis("torque", torque)
        return Action(loads, outputs | {"power": power_of(loads, instant.speeds)})


def loads_from_outside(pose: Pose, wrench: AppliedWrench) -> list[Load]:
    """Each line has the size in its direction, which spares a force of zero from having none."""
    turning = Pair(pose, Place(), Place(body=wrench.body)).about(wrench.couple)
    return [Load(AtPoint(pose, wrench.body, wrench.point, wrench.force), 1.0), Load(turning, 1.0)]


def _functions(curves: Sequence[TimeCurve] | None) -> list[OfOne]:
    return [function_of(curve) for curve in curves or ()]


def _at(time: Scalar, functions: Sequence[OfOne]) -> Vector:
    return Vector(*(function(time) for function in functions))
