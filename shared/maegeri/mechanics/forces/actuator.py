"""A motor on a coordinate."""

from collections.abc import Mapping
from typing import ClassVar

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Instant, Output, State, force_of
from maegeri.mechanics.loads import Load, OnCoordinates
from maegeri.model.forces import Actuator
from maegeri.model.model import Model


@force_of.register(Actuator)
class ActuatorForce(Force):
    is_excited = True
    # A motion file has the excitation, of which the force is just a multiple.
    outputs: ClassVar[Mapping[str, Output]] = {"force": Output("newtons or newton metres", in_files=False)}

    def __init__(self, actuator: Actuator, model: Model) -> None:
        self.name = actuator.name
        self._actuator = actuator

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        pose = instant.pose
        force = self._actuator.gain * excitation
        line = OnCoordinates(pose.tree.force_slopes(self._actuator.coordinate, pose.q))
        return Action([Load(line, force)], {"force": force})
