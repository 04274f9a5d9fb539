"""Motors: on a coordinate, along a path, on a point, and between two bodies."""

from collections.abc import Mapping
from typing import ClassVar

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Instant, Output, State, force_of
from maegeri.mechanics.forces.outputs import ALONG_A_LINE, ON_A_COORDINATE, POWER
from maegeri.mechanics.joints import unit_vector
from maegeri.mechanics.loads import AtPoint, Line, Load, OnCoordinates, power_of
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.relative import Pair
from maegeri.mechanics.vectors import Vector
from maegeri.model.elements import PathActuator, PointActuator, TorqueActuator
from maegeri.model.forces import Actuator
from maegeri.model.model import Model
from maegeri.model.skeleton import Place


@force_of.register(Actuator)
def _coordinate_motor(actuator: Actuator, model: Model) -> Force:
    return ActuatorForce(actuator) if actuator.activation_time is None else LaggingActuatorForce(actuator)


class ActuatorForce(Force):
    is_excited = True
    # A motion file has the excitation, of which the force is just a multiple.
    outputs: ClassVar[Mapping[str, Output]] = {
        key: output._replace(in_files=False) for key, output in ON_A_COORDINATE.items()
    }

    def __init__(self, actuator: Actuator) -> None:
        self.name = actuator.name
        self.actuator = actuator

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        pose = instant.pose
        line = OnCoordinates(pose.tree.force_slopes(self.actuator.coordinate, pose.q))
        return _driving(line, self.actuator.gain * excitation, instant)


class LaggingActuatorForce(ActuatorForce):
    """Its activation a follows the excitation u by da/dt = (u − a)/τ."""

    outputs: ClassVar[Mapping[str, Output]] = {"activation": Output("fraction of full"), **ON_A_COORDINATE}

    def __init__(self, actuator: Actuator) -> None:
        super().__init__(actuator)
        assert actuator.activation_time is not None
        self.activation_time = actuator.activation_time

    def initial_state(self, instant: Instant, excitation: Scalar) -> State:
        return {"activation": self.actuator.default_activation}

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        activation = state["activation"]
        action = super().act(instant, state, activation)
        rate = (excitation - activation) / self.activation_time
        return Action(action.loads, {"activation": activation, **action.outputs}, {"activation": rate})


@force_of.register(PathActuator)
class PathActuatorForce(Force):
    is_excited = True
    counts_in_net_force = False  # it stands in for a muscle
    outputs: ClassVar[Mapping[str, Output]] = ALONG_A_LINE

    def __init__(self, actuator: PathActuator, model: Model) -> None:
        self.name = actuator.name
        self._actuator = actuator

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        path = measure_path(instant.pose, self._actuator.path)
        tension = self._actuator.gain * excitation
        loads = [Load(path, -tension)]
        return Action(
            loads, {"force": tension, "length": path.length, "power": power_of(loads, instant.speeds)}
        )


@force_of.register(PointActuator)
class PointActuatorForce(Force):
    is_excited = True
    outputs: ClassVar[Mapping[str, Output]] = {"force": Output("newtons"), **POWER}

    def __init__(self, actuator: PointActuator, model: Model) -> None:
        self.name = actuator.name
        self._actuator = actuator

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        actuator = self._actuator
        pose = instant.pose
        point = Vector(*actuator.location)
        if actuator.location_in == "body":
            point = pose.point(actuator.body, point)
        direction = _in_ground(pose, actuator.body, unit_vector(actuator.direction), actuator.direction_in)
        return _driving(AtPoint(pose, actuator.body, point, direction), actuator.gain * excitation, instant)


@force_of.register(TorqueActuator)
class TorqueActuatorForce(Force):
    is_excited = True
    outputs: ClassVar[Mapping[str, Output]] = {"force": Output("newton metres", title="Torque"), **POWER}

    def __init__(self, actuator: TorqueActuator, model: Model) -> None:
        self.name = actuator.name
        self._actuator = actuator

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        actuator = self._actuator
        pair = Pair(instant.pose, Place(body=actuator.against), Place(body=actuator.body))
        axes = pair.second if actuator.axis_in == "body" else pair.frame.inverse()
        line = pair.about(axes.rotation.times(unit_vector(actuator.axis)))
        return _driving(line, actuator.gain * excitation, instant)


def _in_ground(pose: Pose, body: str, direction: Vector, given_in: str) -> Vector:
    return pose.body(body).rotation.times(direction) if given_in == "body" else direction


def _driving(line: Line, force: Scalar, instant: Instant) -> Action:
    loads = [Load(line, force)]
    return Action(loads, {"force": force, "power": power_of(loads, instant.speeds)})
