"""What posture prediction knows of a body beyond its skeleton."""

from typing import Literal

from pydantic import Field

from maegeri.documents import Document, optional
from maegeri.model.values import Name, NonNegative, Point, Positive

Sex = Literal["male", "female"]


class Foot(Document):
    """A segment that stands on the ground, with the corners of its sole."""

    body: Name
    """The name of the body that is the foot."""

    sole: list[Point] = Field(min_length=1, max_length=16)
    """The corners of the sole that touch the floor, each as [x, y, z] in metres in the body's frame."""


class Eye(Document):
    """Where a figure sees from, and which way it looks."""

    body: Name
    """The name of the body that carries the eye, usually the head."""

    location: Point = (0, 0, 0)
    """The eye's position in that body's frame, in metres."""

    direction: Point = (1, 0, 0)
    """The direction of the gaze, as a vector in that body's frame."""


class Capsule(Document):
    """A segment's volume for collisions: all within a radius of the line between two of its points."""

    body: Name
    """The name of the body that the capsule belongs to."""

    ends: tuple[Point, Point]
    """The two ends of the capsule's axis, each as [x, y, z] in metres in the body's frame."""

    radius: Positive
    """The capsule's radius, in metres."""


class Figure(Document):
    """What posture prediction needs to know of a body beyond its skeleton. All of it is optional."""

    reluctance: dict[Name, Positive] = Field(default={})
    """By coordinate, the weight of its squared displacement in the measures of a posture, per rad² or m². A
    coordinate that is not listed has 1.
    """

    plumb: dict[Name, NonNegative] = Field(default={})
    """By body, the weight per rad² of the discomfort of tilting it against gravity from how it lies at rest.
    A body that is not listed tilts freely.
    """

    feet: list[Foot] = Field(default=[], max_length=8)
    """The segments that stand on the floor. Without any, a posture has neither planted feet nor balance."""

    eye: Eye | None = None
    """Where the figure sees from. A posture with `look_at` or a visual measure needs it."""

    capsules: list[Capsule] = Field(default=[], max_length=100)
    """The volumes with which the body avoids itself and obstacles. Without any, a thin capsule follows each
    bone.
    """

    sex: Sex = optional("male")
    """Chooses the joint strengths with which the loads are compared, for a model that is made from `human`.
    """
