"""What a channel is, and what it is read from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.heading import Travel
from maegeri.mechanics.pose import Pose, rate_of
from maegeri.mechanics.reactions import reaction_forces
from maegeri.mechanics.vectors import Matrix, Vector
from maegeri.mechanics.whole_body import WholeBody


@dataclass(frozen=True)
class Sample:
    """What channels are read from, in SI units: the traced values of one pass, or arrays with a value a row.

    `readings` are those channels that do not follow from the skeleton's motion, such as the outputs of
    forces. `outside_forces` gives the sum of the forces on each body other than its muscles', in the ground's
    frame, and `muscle_forces` that of its muscles and of whatever else pulls along a path.
    """

    time: Scalar
    pose: Pose
    speeds: Sequence[Scalar]
    accelerations: Sequence[Scalar]
    readings: Mapping[str, Scalar]
    outside_forces: Callable[[], Mapping[str, Vector]]
    muscle_forces: Callable[[], Mapping[str, Vector]]
    floor_tilt: Matrix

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
    def body(self) -> WholeBody:
        forces = {
            contact.name: Vector(*(self.readings[f"contact/{contact.name}/force/{axis}"] for axis in "xyz"))
            for contact in self.pose.tree.model.contacts
        }
        return WholeBody(self.pose, forces, self.floor_tilt)

    @cached_property
    def travel(self) -> Travel:
        return Travel(self.pose, self.speeds)

    @cached_property
    def net_joint_forces(self) -> dict[str, Vector]:
        """Of each parent on its body, in the ground's frame."""
        reactions = reaction_forces(self.pose, self.speeds, self.accelerations, self.outside_forces())
        return {body: self.pose.body(body).rotation.times(force) for body, force in reactions.items()}

    @cached_property
    def joint_reactions(self) -> dict[str, Vector]:
        """The same with the muscles' pull, in the body's own frame."""
        forces = self.outside_forces(), self.muscle_forces()
        return reaction_forces(self.pose, self.speeds, self.accelerations, *forces)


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


def vector_channels(
    name: str, unit: str, read: Callable[[Sample], Vector], in_files: bool = True
) -> Iterator[Channel]:
    """`name/x`, `name/y` and `name/z`."""

    def component(axis: str, sample: Sample) -> Scalar:
        value: Scalar = getattr(read(sample), axis)
        return value

    for axis in "xyz":
        yield Channel(f"{name}/{axis}", unit, partial(component, axis), in_files)
