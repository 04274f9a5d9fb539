"""How two frames on different bodies lie against each other, as lines that forces can act along. SI units."""

from dataclasses import dataclass
from functools import cached_property

from maegeri.compiler.functions import atan2, sqrt
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.loads import AppliedWrench, Measure
from maegeri.mechanics.pose import Pose, Slopes
from maegeri.mechanics.spatial import Wrench
from maegeri.mechanics.vectors import IDENTITY, ZERO, Placement, Vector, fixed_rotation
from maegeri.model.skeleton import Frame, Place


class Pair:
    """Two places or frames. Its vectors are in the frame of the last link that carries both.

    A positive force along any of its lines acts on the second, and its reaction on the first.
    """

    def __init__(self, pose: Pose, first: Place, second: Place) -> None:
        self.pose = pose
        self.bodies = first.body, second.body
        self.links = pose.tree.link_of_body[first.body], pose.tree.link_of_body[second.body]
        self._base = pose.ancestor(*self.links)
        self.first = pose.placement(self._base, self.links[0]) @ in_its_body(first)
        self.second = pose.placement(self._base, self.links[1]) @ in_its_body(second)

    @property
    def frame(self) -> Placement:
        """That of its vectors, in the ground's."""
        return self.pose.placement(GROUND_LINK, self._base)

    def about(self, axis: Vector) -> "PairLine":
        return PairLine(self, ZERO, axis)

    def distance(self) -> Measure:
        apart = self.second.origin - self.first.origin
        return Measure(PairLine(self, apart.unit(), ZERO), apart.norm())

    def offset(self, direction: Vector) -> Measure:
        """Of the second's origin, along a unit vector that is fixed in the first."""
        along = self.first.rotation.times(direction)
        return Measure(PairLine(self, along, ZERO), (self.second.origin - self.first.origin).dot(along))

    def offsets(self) -> list[Measure]:
        return [self.offset(axis) for axis in IDENTITY]

    def angles(self) -> list[Measure]:
        """The turns a, b and c about x, the new y and the new z that lead from the first to the second."""
        turned = self.first.rotation.transposed() @ self.second.rotation
        sin_b = turned.x.z
        cos_b = sqrt(turned.y.z * turned.y.z + turned.z.z * turned.z.z)
        sin_a, cos_a = -turned.y.z / cos_b, turned.z.z / cos_b
        angles = atan2(sin_a, cos_a), atan2(sin_b, cos_b), atan2(-turned.x.y, turned.x.x)
        # Each angle's rate is the angular velocity along one of these, in the first's axes.
        for_c = Vector(0.0, -sin_a / cos_b, cos_a / cos_b)
        axes = IDENTITY.x - for_c * sin_b, Vector(0.0, cos_a, sin_a), for_c
        return [
            Measure(self.about(self.first.rotation.times(axis)), angle)
            for axis, angle in zip(axes, angles, strict=True)
        ]


@dataclass(frozen=True)
class PairLine:
    """A unit force along it is this `force` through the second's origin, with this `couple`."""

    pair: Pair
    force: Vector
    couple: Vector

    @cached_property
    def slopes(self) -> Slopes:
        pair = self.pair
        wrench = Wrench(pair.second.origin.cross(self.force) + self.couple, self.force)
        return {index: twist.power(wrench) for index, twist in pair.pose.twists(*pair.links).items()}

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        """On the second body, and then on the first."""
        frame = self.pair.frame
        point = frame.locate(self.pair.second.origin)
        first, second = self.pair.bodies
        return [
            AppliedWrench(
                body, point, frame.rotation.times(self.force * size), frame.rotation.times(self.couple * size)
            )
            for body, size in ((second, force), (first, -force))
        ]


def in_its_body(place: Place) -> Placement:
    turned = fixed_rotation(place.orientation) if isinstance(place, Frame) else IDENTITY
    return Placement(turned, Vector(*place.location))
