"""Forces other than muscles': actuators, limits of coordinates, contact, and kinds that plug in."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from maegeri.documents import Document, Number, optional, reject, require_known
from maegeri.model.skeleton import GROUND
from maegeri.model.values import Bounded, Fraction, Name, NonNegative, Point, Positive, Range, Reference


class Actuator(Document):
    """A motor on one coordinate. It takes an excitation as a muscle does."""

    name: Name
    """The actuator's name, which is also that of its excitation in encodings, reflexes and tables."""

    coordinate: Name
    """The name of the coordinate that it drives."""

    gain: Bounded
    """The moment in newton metres, or on a distance the force in newtons, per unit of excitation."""

    range: Range = (-1, 1)
    """The lowest and the highest excitation that it takes."""

    activation_time: Positive | None = None
    """The time constant, in seconds, with which its force lags the excitation. Without one, the force follows
    at once.
    """

    default_activation: Bounded = optional(0)
    """The activation at the start of a simulation, if it has an `activation_time`."""


class Limit(Document):
    """A spring and a damper that set in smoothly beyond each end of a coordinate's range, as in OpenSim."""

    name: Name
    """The limit's name, by which `overrides` can change it."""

    coordinate: Name
    """The name of the coordinate that it limits."""

    range: tuple[Bounded, Bounded]
    """The [low, high] values, in degrees or metres, between which the coordinate moves freely."""

    stiffness: tuple[NonNegative, NonNegative]
    """The springs' stiffness [below, above] the range, in N m per degree or N per metre."""

    damping: NonNegative = 0
    """The damping beyond the range, in N m s per degree or N s per metre."""

    transition: Positive = 0.1
    """How far beyond the range the spring and the damper reach their full strength, in degrees or metres."""


class Obstacle(Document):
    """What a contact sphere presses on: the solid behind a plane, or a sphere. By default it is the floor."""

    body: Name = GROUND
    """The name of the body to which the plane or sphere is fixed."""

    location: Point = (0, 0, 0)
    """A point of the plane, or the centre of the sphere, in metres in that body's frame."""

    normal: Point = (0, 1, 0)
    """The direction that points out of the plane's solid side, in that body's frame. A sphere ignores it."""

    radius: Positive | None = None
    """The sphere's radius, in metres. Without one, the obstacle is a plane."""

    @model_validator(mode="after")
    def _has_direction(self) -> Self:
        if math.hypot(*self.normal) < 1e-9:
            reject(("normal",), "A normal needs a direction; this one is zero.")
        return self


class Smoothing(Document):
    """The constants of Serrancolí and others (2019), which round off every corner of the contact law."""

    offset: Positive = 1e-5
    """A small number that is added to the squares of the depth (m²) and of the slip speed (m²/s²) before
    their roots are taken.
    """

    depth: Positive = 300
    """How sharply the force sets in with the depth of the contact, per metre."""

    speed: Positive = 50
    """How sharply the force ends as the two sides part faster than they can recover, in seconds per metre."""


class Contact(Document):
    """A sphere that presses on an obstacle, by default the floor, by Hunt and Crossley's law."""

    name: Name
    """The contact's name, which its channels carry, as in `contact/NAME/force/y`."""

    body: Name
    """The name of the body that carries the sphere."""

    location: Point = (0, 0, 0)
    """The sphere's centre in that body's frame, in metres."""

    radius: Positive
    """The sphere's radius, in metres."""

    against: Obstacle = Field(default_factory=Obstacle)
    """The plane or sphere that it presses on. By default that is the floor, y = 0."""

    stiffness: Annotated[Number, Field(ge=0, le=1e13)]
    """The plane-strain modulus of the material of both sides, in pascals."""

    depth_share: Fraction = 0.5
    """The sphere's share of the indentation, from 0 to 1. It places the point at which the force acts."""

    dissipation: NonNegative = 1
    """Hunt and Crossley's damping c, in seconds per metre. The elastic force is multiplied by 1 + 1.5·c·v,
    where v is the speed of indentation.
    """

    static_friction: NonNegative = 0.9
    """The coefficient of friction when the slip is as slow as the `transition_speed`."""

    dynamic_friction: NonNegative = 0.8
    """The coefficient of friction when the slip is much faster than the `transition_speed`."""

    viscous_friction: NonNegative = 0
    """What the coefficient of friction gains with the speed of slip, in seconds per metre."""

    transition_speed: Positive = 0.1
    """The speed of slip, in metres per second, at which friction has risen from zero to its static value."""

    smoothing: Smoothing | None = None
    """Selects the smooth contact law, which acts slightly before the two sides touch; `{}` takes its usual
    constants. Without it, the law has sharp corners.
    """


class ForcePart(Document):
    """A spring, ligament, motor, formula or prescribed force. Its further keys depend on its kind."""

    name: Name
    """The force's name, which its channels carry, as in `NAME/force`."""

    kind: str
    """Which force it is: `path_actuator`, `point_actuator`, `torque_actuator`, `coordinate_spring`,
    `point_spring`, `path_spring`, `clutched_spring`, `ligament`, `blankevoort_ligament`, `bushing`,
    `coordinate_formula`, `point_formula`, `bushing_formula` or `prescribed`.
    """

    @property
    def excitation_range(self) -> tuple[float, float] | None:
        """That of its excitation, if it takes one."""
        return None

    def references(self) -> Iterator[Reference]:
        """The other parts that it names, each at a location below itself."""
        return iter(())


FORCE_KINDS: dict[str, type[ForcePart]] = {}
Part = TypeVar("Part", bound=ForcePart)


def force_kind(part: type[Part]) -> type[Part]:
    """A decorator that lets models hold a class of part, by the default of its `kind`."""
    FORCE_KINDS[part.model_fields["kind"].default] = part
    return part


def _part_by_its_kind(data: Any) -> Any:
    if not isinstance(data, Mapping) or "kind" not in data:
        return data  # a part already, or `ForcePart` says what is wrong
    require_known(("kind",), "kind of force", str(data["kind"]), FORCE_KINDS)
    return FORCE_KINDS[data["kind"]].model_validate(data)


AnyForce = Annotated[SerializeAsAny[ForcePart], BeforeValidator(_part_by_its_kind)]
