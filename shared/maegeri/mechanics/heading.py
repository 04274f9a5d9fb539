"""How the bodies lean, turn and travel, seen from the way that the whole is heading. SI units.

The heading's frame stays upright and turns with the first body on the ground, which on a walker is the
pelvis. Its axes point forward, up and to the right, like x, y and z for a body that faces along x.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from maegeri.compiler.functions import atan2, sqrt
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import Twist
from maegeri.mechanics.vectors import IDENTITY, ZERO, Matrix, Vector
from maegeri.mechanics.whole_body import total_mass

_UP = IDENTITY.y


class Turning(NamedTuple):
    """Angles or their rates. A positive roll leans right, a yaw turns left, and a pitch leans back."""

    roll: Scalar
    yaw: Scalar
    pitch: Scalar


class Travel:
    """A pose with the `speeds` of its free coordinates."""

    def __init__(self, pose: Pose, speeds: Sequence[Scalar]) -> None:
        self._pose = pose
        self._speeds = speeds
        self._model = pose.tree.model

    @cached_property
    def heading(self) -> Matrix:
        """Turns a vector of the ground's frame into the heading's."""
        forward = self._facing(self._model.bodies_from_root()[0].name).unit()
        return Matrix(forward, _UP, forward.cross(_UP))

    def orientation(self, body: str) -> Turning:
        """The lean of a body's y axis in the heading's frame, and its yaw from the ground's x axis."""
        long_axis = self.heading.times(self._axes(body).y)
        facing = self._facing(body)
        in_the_plane = sqrt(long_axis.x * long_axis.x + long_axis.y * long_axis.y)
        return Turning(
            roll=atan2(long_axis.z, in_the_plane),
            yaw=atan2(-facing.z, facing.x),
            pitch=atan2(-long_axis.x, long_axis.y),
        )

    def turning_rate(self, body: str) -> Turning:
        """A body's angular velocity about the heading's axes."""
        own = self._velocities[self._pose.tree.link_of_body[body]].angular
        return Turning(*self.heading.times(self._pose.body(body).rotation.times(own)))

    @cached_property
    def centre_velocity(self) -> Vector:
        """Of the centre of mass, in the ground's frame."""
        momentum = ZERO
        for body in self._model.bodies:
            own = self._velocities[self._pose.tree.link_of_body[body.name]].at(Vector(*body.center_of_mass))
            momentum += self._pose.body(body.name).rotation.times(own) * body.mass
        return momentum * (1.0 / total_mass(self._model))

    def _facing(self, body: str) -> Vector:
        """Level, and square to the body's z axis, so that no amount of pitch turns it round."""
        return _UP.cross(self._axes(body).z)

    def _axes(self, body: str) -> Matrix:
        return self._pose.body(body).rotation.transposed()

    @cached_property
    def _velocities(self) -> dict[int, Twist]:
        """Of each link, in its own frame."""
        pose = self._pose
        velocities = {GROUND_LINK: Twist()}
        for number, link in enumerate(pose.tree.links):
            velocities[number] = velocities[link.parent].in_child(pose.local[number])
            if number in pose.freedoms:
                index, freedom = pose.freedoms[number]
                velocities[number] += freedom * self._speeds[index]
        return velocities
