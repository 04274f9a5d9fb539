"""Hunt and Crossley's contact of a sphere with a plane or a sphere, with friction, in SI units."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from maegeri.compiler.functions import flag, maximum, minimum, sigmoid, sqrt
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.loads import Loads
from maegeri.mechanics.pose import Pose, Slopes, rate_of
from maegeri.mechanics.vectors import IDENTITY, Vector
from maegeri.model.forces import Contact, Smoothing


class _Material(NamedTuple):
    hertz: Scalar  # force per depth^1.5
    dissipation: Scalar  # with Hunt and Crossley's factor 3/2
    static_friction: Scalar
    dynamic_friction: Scalar
    viscous_friction: Scalar
    transition_speed: Scalar
    offset: Scalar
    depth_smoothing: Scalar
    speed_smoothing: Scalar
    parting_speed: Scalar  # at which dissipation cancels the force


def hertz_factor(contact: Contact) -> Scalar:
    """Both sides are of one material, so each takes half the depth."""
    curvature = 1 / contact.radius + (1 / contact.against.radius if contact.against.radius else 0)
    return 4 / 3 * contact.stiffness * sqrt(0.5**3 / curvature)


class Touch:
    """Where a contact's two sides meet. Vectors are in the frame of the link `base`."""

    def __init__(self, pose: Pose, contact: Contact) -> None:
        obstacle, links = contact.against, pose.tree.link_of_body
        ends = links[obstacle.body], links[contact.body]
        self.base = pose.ancestor(*ends)
        frame, sphere = (pose.placement(self.base, link) for link in ends)
        centre = sphere.locate(Vector(*contact.location))
        apart = centre - frame.locate(Vector(*obstacle.location))
        self.normal = (
            apart.unit() if obstacle.radius else frame.rotation.times(Vector(*obstacle.normal).unit())
        )
        self.depth = contact.radius + (obstacle.radius or 0.0) - apart.dot(self.normal)
        point = centre - self.normal * (contact.radius - contact.depth_share * self.depth)
        self._velocities = {index: twist.at(point) for index, twist in pose.twists(*ends).items()}

    def slopes(self, direction: Vector) -> Slopes:
        """Of the sphere's side of the point of contact, along `direction`."""
        return {index: velocity.dot(direction) for index, velocity in self._velocities.items()}


def add_contact(loads: Loads, pose: Pose, speeds: Sequence[Scalar], contact: Contact) -> Vector:
    """Adds the contact's force to `loads`, and returns that on the sphere, in the ground's frame."""
    touch = Touch(pose, contact)
    normal_slopes = touch.slopes(touch.normal)
    surface_slopes = [touch.slopes(axis - touch.normal * touch.normal.dot(axis)) for axis in IDENTITY]
    parting = rate_of(normal_slopes, speeds)
    slip = Vector(*(rate_of(slopes, speeds) for slopes in surface_slopes))
    law = _law(smooth=contact.smoothing is not None)
    pressure, damping, drag = law(_material(contact), touch.depth, parting, slip.dot(slip))

    # Friction is a damper along each axis's projection onto the surface.
    loads.add(normal_slopes, pressure, damping)
    for slopes, speed in zip(surface_slopes, slip, strict=True):
        loads.add(slopes, -drag * speed, drag)
    return pose.placement(-1, touch.base).rotation.times(touch.normal * pressure - slip * drag)


def _material(contact: Contact) -> _Material:
    smoothing, dissipation = contact.smoothing or Smoothing(), 1.5 * contact.dissipation
    return _Material(
        hertz_factor(contact),
        dissipation,
        contact.static_friction,
        contact.dynamic_friction,
        contact.viscous_friction,
        contact.transition_speed,
        smoothing.offset,
        2 * smoothing.depth,  # ½ + ½ tanh x is the sigmoid of 2x
        2 * smoothing.speed,
        1 / maximum(dissipation, 1e-9),
    )


@cache
def _law(smooth: bool) -> Subroutine:
    return Subroutine(partial(_forces, smooth))


def _forces(
    smooth: bool, material: _Material, depth: Scalar, parting: Scalar, square_slip: Scalar
) -> list[Scalar]:
    """The normal force, its fall per unit of parting speed, and the friction per unit of slip."""
    if smooth:
        size = sqrt(depth * depth + material.offset)
        touching = sigmoid(material.depth_smoothing * depth)
        touching = touching * sigmoid(material.speed_smoothing * (material.parting_speed - parting))
    else:
        size, touching = maximum(depth, 0.0), flag(parting < material.parting_speed)
    elastic = material.hertz * size * sqrt(size) * touching
    pressure = elastic * (1.0 - material.dissipation * parting)

    slip = sqrt(square_slip + (material.offset if smooth else 1e-20))
    relative = slip / material.transition_speed
    stiction = 2.0 * (material.static_friction - material.dynamic_friction) / (1.0 + relative * relative)
    friction = (
        minimum(relative, 1.0) * (material.dynamic_friction + stiction) / slip + material.viscous_friction
    )
    return [pressure, elastic * material.dissipation, pressure * friction]
