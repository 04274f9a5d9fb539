"""The table of channels: every quantity of a movement that has a name and a unit.

Motion files, formulas, the sensors of reflexes and reports all read this table, so a channel that is added
here, or as an output of a force, appears in all four.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.force import Agent
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.vectors import IDENTITY, ZERO, Vector
from maegeri.mechanics.whole_body import centre_of_mass
from maegeri.model.model import Model
from maegeri.model.skeleton import Marker

JOINT_ANGLES = "Joint angles"
POSITIONS = "Positions"
_AXES = dict(zip("xyz", IDENTITY, strict=True))


@dataclass(frozen=True)
class Sample:
    """What channels are read from, in SI units: the traced values of one pass, or arrays with a value a row.

    `readings` are those channels that do not follow from the skeleton's motion, such as the outputs of
    forces. `outside_forces` gives the sum of the forces on each body other than its muscles', in the ground's
    frame.
    """

    time: Scalar
    pose: Pose
    speeds: Sequence[Scalar]
    accelerations: Sequence[Scalar]
    readings: Mapping[str, Scalar]
    outside_forces: Callable[[], Mapping[str, Vector]]

    def coordinate(self, name: str) -> Scalar:
        """In the user's units: degrees or metres."""
        tree = self.pose.tree
        return tree.coordinates[name].value(self.pose.q) / tree.si_factors[name]

    def speed(self, name: str) -> Scalar:
        """The same per second."""
        tree = self.pose.tree
        return tree.coordinates[name].rate(self.pose.q, self.speeds) / tree.si_factors[name]

    def velocity(self, body: str, location: Sequence[Scalar], direction: Vector) -> Scalar:
        """How fast a point of a body moves along the unit vector `direction`."""
        point = self.pose.point(body, location)
        return rate_of(self.pose.point_slopes(body, point, direction), self.speeds)

    @cached_property
    def centre_of_mass(self) -> Vector:
        return centre_of_mass(self.pose)

    @cached_property
    def net_joint_forces(self) -> dict[str, Vector]:
        """Of each parent on its body, in the ground's frame."""
        # Only forces are wanted, and those do not depend on where the outside ones act.
        outside = [AppliedWrench(body, ZERO, force) for body, force in self.outside_forces().items()]
        reactions = Dynamics(self.pose).joint_reactions(self.speeds, self.accelerations, outside)
        return {body: self.pose.body(body).rotation.times(wrench.force) for body, wrench in reactions.items()}


Reader = Callable[[Sample], Scalar]


class Curve(NamedTuple):
    """Where reports draw a channel: the `title` of a plot, and the channel's `label` in it."""

    title: str
    label: str


class Channel(NamedTuple):
    name: str
    unit: str
    read: Reader
    in_files: bool = True
    curve: Curve | None = None


def channel_table(mechanics: Mechanics, pushed: Container[str] = ()) -> dict[str, Channel]:
    """By name, in the order of a motion file's columns. Only the `pushed` bodies' pushes are in files."""
    model = mechanics.model
    channels = [
        Channel("time", "seconds", lambda sample: sample.time),
        *_coordinate_channels(model),
        *(channel for force in mechanics.forces if force.is_excited for channel in _force_channels(force)),
        *(channel for marker in model.markers for channel in _marker_channels(marker)),
        *_moment_channels(mechanics),
        *(
            channel
            for force in [*mechanics.forces, *mechanics.constraints]
            if not force.is_excited
            for channel in _force_channels(force)
        ),
        *_push_channels(model, pushed),
        *_vector_channels(
            "com", "metres", lambda sample: sample.centre_of_mass, in_files=bool(model.contacts)
        ),
        *_joint_force_channels(model),
    ]
    return {channel.name: channel for channel in channels}


def dotted(name: str) -> str:
    """A channel's name as formulas and sensors spell it, where a slash would divide."""
    return name.replace("/", ".")


def _coordinate_channels(model: Model) -> Iterator[Channel]:
    angles = model.angles()
    for name in model.coordinate_names:
        unit, title = ("degrees", JOINT_ANGLES) if name in angles else ("metres", POSITIONS)
        yield Channel(name, unit, partial(Sample.coordinate, name=name), curve=Curve(title, name))
    for name in model.coordinate_names:
        unit = "degrees per second" if name in angles else "metres per second"
        yield Channel(f"{name}/speed", unit, partial(Sample.speed, name=name))


def _force_channels(force: Agent) -> Iterator[Channel]:
    if force.is_excited:
        yield _reading(f"{force.name}/excitation", "fraction of full")
    for key, output in force.outputs.items():
        title = output.title or key.replace("_", " ").replace("/", " ").capitalize()
        curve = Curve(title, force.name) if output.in_reports else None
        yield _reading(force.channel(key), output.unit, output.in_files, curve)


def _marker_channels(marker: Marker) -> Iterator[Channel]:
    name = f"marker/{marker.name}"
    yield from _vector_channels(
        name, "metres", lambda sample: sample.pose.point(marker.body, marker.location)
    )
    for axis, direction in _AXES.items():
        velocity = partial(Sample.velocity, body=marker.body, location=marker.location, direction=direction)
        yield Channel(f"{name}/v{axis}", "metres per second", velocity, in_files=False)


def _moment_channels(mechanics: Mechanics) -> Iterator[Channel]:
    angles = mechanics.model.angles()
    for coordinate in mechanics.tree.free:
        is_angle = coordinate.name in angles
        unit = "newton metres" if is_angle else "newtons"
        curve = Curve("Joint moments of the muscles", coordinate.name) if is_angle else None
        yield _reading(f"{coordinate.name}/moment", unit, curve=curve)
        yield _reading(f"{coordinate.name}/stop_moment", unit)


def _push_channels(model: Model, pushed: Container[str]) -> Iterator[Channel]:
    for body in model.bodies:
        for axis in _AXES:
            name = f"push/{body.name}/force/{axis}"
            yield Channel(name, "newtons", partial(_read_or_zero, name), in_files=body.name in pushed)


def _joint_force_channels(model: Model) -> Iterator[Channel]:
    for body in model.bodies_from_root():
        yield from _vector_channels(
            f"joint/{body.name}/force", "newtons", partial(_net_joint_force, body.name)
        )


def _net_joint_force(body: str, sample: Sample) -> Vector:
    return sample.net_joint_forces[body]


def _reading(name: str, unit: str, in_files: bool = True, curve: Curve | None = None) -> Channel:
    return Channel(name, unit, lambda sample: sample.readings[name], in_files, curve)


def _read_or_zero(name: str, sample: Sample) -> Scalar:
    return sample.readings.get(name, 0.0)


def _vector_channels(
    name: str, unit: str, read: Callable[[Sample], Vector], in_files: bool = True
) -> Iterator[Channel]:
    def component(axis: str, sample: Sample) -> Scalar:
        value: Scalar = getattr(read(sample), axis)
        return value

    for axis in _AXES:
        yield Channel(f"{name}/{axis}", unit, partial(component, axis), in_files)
