"""Forces other than muscles': actuators, limits of coordinates, and contact."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, reject
from maegeri.model.skeleton import GROUND
from maegeri.model.values import Bounded, Fraction, Name, NonNegative, Point, Positive, Range


class Actuator(Document):
    """Drives a coordinate with `gain` newtons or newton metres per unit of an excitation within `range`."""

    name: Name
    coordinate: Name
    gain: Bounded
    range: Range = (-1, 1)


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
