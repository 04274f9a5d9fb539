"""Forces other than muscles': actuators, limits of coordinates, contact, and kinds that plug in."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from maegeri.documents import Document, Number, optional, reject, require_known
from maegeri.model.skeleton import GROUND
from maegeri.model.values import Bounded, Fraction, Name, NonNegative, Point, Positive, Range, Reference


class Actuator(Document):
    """Drives a coordinate with `gain` newtons or newton metres per unit of an excitation within `range`."""

    name: Name
    coordinate: Name
    gain: Bounded
    range: Range = (-1, 1)
    activation_time: Positive | None = None  # seconds by which an activation lags the excitation
    default_activation: Bounded = optional(0)


class Limit(Document):
    """Springs and a damper that set in over `transition` beyond `range`. Per degree or per metre."""

    name: Name
    coordinate: Name
    range: tuple[Bounded, Bounded]
    stiffness: tuple[NonNegative, NonNegative]  # below and above
    damping: NonNegative = 0
    transition: Positive = 0.1


class Obstacle(Document):
    """The solid behind the plane through `location` with the outward `normal`, or a sphere of `radius`."""

    body: Name = GROUND
    location: Point = (0, 0, 0)
    normal: Point = (0, 1, 0)
    radius: Positive | None = None

    @model_validator(mode="after")
    def _has_direction(self) -> Self:
        if math.hypot(*self.normal) < 1e-9:
            reject(("normal",), "A normal needs a direction; this one is zero.")
        return self


class Smoothing(Document):
    """The constants of Serrancolí and others (2019), which round off every corner of the contact law."""

    offset: Positive = 1e-5
    depth: Positive = 300  # per metre
    speed: Positive = 50  # seconds per metre


class Contact(Document):
    """A sphere that presses on an obstacle, by default the floor, by Hunt and Crossley's law."""

    name: Name
    body: Name
    location: Point = (0, 0, 0)
    radius: Positive
    against: Obstacle = Field(default_factory=Obstacle)
    stiffness: Annotated[
        Number, Field(ge=0, le=1e13)
    ]  # the plane-strain modulus of both materials, in pascals
    depth_share: Fraction = 0.5  # the sphere's, which places the point of contact
    dissipation: NonNegative = 1  # seconds per metre
    static_friction: NonNegative = 0.9
    dynamic_friction: NonNegative = 0.8
    viscous_friction: NonNegative = 0
    transition_speed: Positive = 0.1
    smoothing: Smoothing | None = None


class ForcePart(Document):
    """An entry of a model's `forces`. Each kind is a subclass, entered with `force_kind`."""

    name: Name
    kind: str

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
