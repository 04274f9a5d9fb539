"""Hunt and Crossley's contact of a sphere with a plane or a sphere, with friction, in SI units."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar, NamedTuple, cast

from maegeri.compiler.functions import flag, maximum, minimum, sigmoid, sqrt
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Force, Instant, Output, Spring, State, by_axis, force_of
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.loads import AppliedWrench, Load
from maegeri.mechanics.pose import Pose, Slopes, rate_of
from maegeri.mechanics.vectors import IDENTITY, Placement, Vector
from maegeri.model.forces import Contact, Smoothing
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

_IMPACT = 30.0  # m/s² of the whole body, at which a contact's stiffness is judged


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
    """Where a contact's two sides meet. Vectors are in the frame of the last link that carries both."""

    def __init__(self, pose: Pose, contact: Contact) -> None:
        self.contact = contact
        self._pose = pose
        obstacle = contact.against
        obstacle_link = pose.tree.link_of_body[obstacle.body]
        sphere_link = pose.tree.link_of_body[contact.body]
        self._base = pose.ancestor(obstacle_link, sphere_link)
        obstacle_frame = pose.placement(self._base, obstacle_link)

        centre = pose.placement(self._base, sphere_link).locate(Vector(*contact.location))
        apart = centre - obstacle_frame.locate(Vector(*obstacle.location))
        if obstacle.radius:
            self.normal = apart.unit()
        else:
            self.normal = obstacle_frame.rotation.times(Vector(*obstacle.normal).unit())
        self.depth = contact.radius + (obstacle.radius or 0.0) - apart.dot(self.normal)
        self.point = centre - self.normal * (contact.radius - contact.depth_share * self.depth)
        twists = pose.twists(obstacle_link, sphere_link)
        self._velocities = {index: twist.at(self.point) for index, twist in twists.items()}

    @property
    def frame(self) -> Placement:
        """That of its vectors, in the ground's."""
        return self._pose.placement(GROUND_LINK, self._base)

    def line(self, direction: Vector) -> "_ContactLine":
        slopes = {index: velocity.dot(direction) for index, velocity in self._velocities.items()}
        return _ContactLine(self, direction, slopes)


@dataclass(frozen=True)
class _ContactLine:
    """The way that the sphere's side of the contact goes in a `direction`, against the obstacle's side."""

    touch: Touch
    direction: Vector
    slopes: Slopes

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        contact = self.touch.contact
        point = self.touch.frame.locate(self.touch.point)
        on_sphere = self.touch.frame.rotation.times(self.direction * force)
        return [
            AppliedWrench(contact.body, point, on_sphere),
            AppliedWrench(contact.against.body, point, on_sphere * -1.0),
        ]

    def unit_wrench(self) -> AppliedWrench | None:
        on_bodies = [wrench for wrench in self.wrenches(1.0) if wrench.body != GROUND]
        return on_bodies[0] if len(on_bodies) == 1 else None


@force_of.register(Contact)
class ContactForce(Force):
    """Its outputs are the force on the sphere, in the ground's frame."""

    # Reports add the contacts up into the force on each foot.
    outputs: ClassVar[Mapping[str, Output]] = {
        f"force/{axis}": Output("newtons", in_reports=False) for axis in "xyz"
    }

    def __init__(self, contact: Contact, model: Model) -> None:
        self.name = contact.name
        self._contact = contact

    def channel(self, output: str) -> str:
        return f"contact/{self.name}/{output}"

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        touch = Touch(instant.pose, self._contact)
        across = touch.line(touch.normal)
        # Friction is a damper along each axis's projection onto the surface.
        along = [touch.line(axis - touch.normal * touch.normal.dot(axis)) for axis in IDENTITY]
        parting = rate_of(across.slopes, instant.speeds)
        slip = Vector(*(rate_of(line.slopes, instant.speeds) for line in along))
        law = _law(smooth=self._contact.smoothing is not None)
        pressure, damping, drag = law(_material(self._contact), touch.depth, parting, slip.dot(slip))

        friction = [Load(line, -drag * speed, drag) for line, speed in zip(along, slip, strict=True)]
        on_sphere = touch.frame.rotation.times(touch.normal * pressure - slip * drag)
        return Action([Load(across, pressure, damping), *friction], by_axis("force", on_sphere))

    def springs(self, pose: Pose) -> list[Spring]:
        """The slope of F = hertz·depth^1.5, where it bears the whole body in an impact."""
        load = _IMPACT * sum(body.mass for body in pose.tree.model.bodies)
        stiffness = 1.5 * cast(float, hertz_factor(self._contact)) ** (2 / 3) * load ** (1 / 3)
        touch = Touch(pose, self._contact)
        return [Spring(stiffness, touch.line(touch.normal).slopes)]


def _material(contact: Contact) -> _Material:
    smoothing = contact.smoothing or Smoothing()
    dissipation = 1.5 * contact.dissipation
    return _Material(
        hertz=hertz_factor(contact),
        dissipation=dissipation,
        static_friction=contact.static_friction,
        dynamic_friction=contact.dynamic_friction,
        viscous_friction=contact.viscous_friction,
        transition_speed=contact.transition_speed,
        offset=smoothing.offset,
        depth_smoothing=2 * smoothing.depth,  # ½ + ½ tanh x is the sigmoid of 2x
        speed_smoothing=2 * smoothing.speed,
        parting_speed=1 / maximum(dissipation, 1e-9),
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
        size = maximum(depth, 0.0)
        touching = flag(parting < material.parting_speed)
    elastic = material.hertz * size * sqrt(size) * touching
    pressure = elastic * (1.0 - material.dissipation * parting)

    slip = sqrt(square_slip + (material.offset if smooth else 1e-20))
    relative = slip / material.transition_speed
    stiction = 2.0 * (material.static_friction - material.dynamic_friction) / (1.0 + relative * relative)
    friction = (
        minimum(relative, 1.0) * (material.dynamic_friction + stiction) / slip + material.viscous_friction
    )
    return [pressure, elastic * material.dissipation, pressure * friction]
