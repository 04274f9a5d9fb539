"""The table of channels: every quantity of a movement that has a name and a unit.

Motion files, formulas, the sensors of reflexes and reports all read this table, so a channel that is added
here, or as an output of a force, appears in all four.
"""

from collections.abc import Container, Iterator
from functools import partial

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Agent
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.vectors import IDENTITY, Vector
from maegeri.model.model import Model
from maegeri.model.skeleton import Marker
from maegeri.simulation.body_channels import body_channels
from maegeri.simulation.sample import Channel, Curve, Sample, vector_channels

JOINT_ANGLES = "Joint angles"
POSITIONS = "Positions"
_AXES = dict(zip("xyz", IDENTITY, strict=True))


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
        *vector_channels("com", "metres", lambda sample: sample.body.centre, in_files=bool(model.contacts)),
        *_joint_force_channels(model),
    ]
    table = {channel.name: channel for channel in channels}
    for channel in derived_channels(mechanics):
        table.setdefault(channel.name, channel)  # a motor may bear the name of its coordinate
    return table


def derived_channels(mechanics: Mechanics) -> Iterator[Channel]:
    """The last of the table, which could be worked out from the others and the model."""
    for coordinate in mechanics.tree.free:
        yield Channel(f"{coordinate.name}/power", "watts", partial(_joint_power, coordinate.name))
    for name in mechanics.model.muscle_names:
        yield _reading(f"{name}/metabolic_rate", "watts", curve=Curve("Metabolic rate", name))
    yield from body_channels(mechanics.model)
    for body in mechanics.model.bodies_from_root():
        yield from vector_channels(f"joint/{body.name}/reaction", "newtons", partial(_reaction, body.name))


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
    yield from vector_channels(name, "metres", lambda sample: sample.pose.point(marker.body, marker.location))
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


def _joint_power(coordinate: str, sample: Sample) -> Scalar:
    speed = sample.pose.tree.coordinates[coordinate].rate(sample.pose.q, sample.speeds)
    return sample.readings[f"{coordinate}/moment"] * speed


def _push_channels(model: Model, pushed: Container[str]) -> Iterator[Channel]:
    for body in model.bodies:
        for axis in _AXES:
            name = f"push/{body.name}/force/{axis}"
            yield Channel(name, "newtons", partial(_read_or_zero, name), in_files=body.name in pushed)


def _joint_force_channels(model: Model) -> Iterator[Channel]:
    for body in model.bodies_from_root():
        yield from vector_channels(
            f"joint/{body.name}/force", "newtons", partial(_net_joint_force, body.name)
        )


def _net_joint_force(body: str, sample: Sample) -> Vector:
    return sample.net_joint_forces[body]


def _reaction(body: str, sample: Sample) -> Vector:
    return sample.joint_reactions[body]


def _reading(name: str, unit: str, in_files: bool = True, curve: Curve | None = None) -> Channel:
    return Channel(name, unit, lambda sample: sample.readings[name], in_files, curve)


def _read_or_zero(name: str, sample: Sample) -> Scalar:
    return sample.readings.get(name, 0.0)
