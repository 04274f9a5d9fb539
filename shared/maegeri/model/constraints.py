"""What closes a loop between two bodies of the tree, or between a body and the ground."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, reject
from maegeri.model.skeleton import Frame, Place
from maegeri.model.values import Direction, Name, Positive


class Constraint(Document):
    OPENSIM_TYPE: ClassVar[str]

    name: Name
    """The loop's name, which its channels carry, as in `constraint/NAME/gap`."""

    kind: str
    first: Place
    """One end of the loop: a point of a body or of the ground."""

    second: Place
    """The other end, on another body. The loop's force is reported as it acts on this one."""

    @model_validator(mode="after")
    def _joins_two_bodies(self) -> Self:
        if self.first.body == self.second.body:
            reject(("second", "body"), f"Both of its ends are on '{self.first.body}'.")
        return self


class PointConstraint(Constraint):
    """A closed loop in which two points stay together, as in a ball joint."""

    OPENSIM_TYPE = "PointConstraint"
    kind: Literal["point"]
    """`point` selects this kind of constraint."""


class WeldConstraint(Constraint):
    """A closed loop in which two frames stay together, in position and in orientation."""

    OPENSIM_TYPE = "WeldConstraint"
    kind: Literal["weld"]
    """`weld` selects this kind of constraint."""

    first: Frame
    """One of the two frames, on a body or on the ground."""

    second: Frame
    """The other frame, on another body. The loop's force and torque are reported as they act on it."""


class DistanceConstraint(Constraint):
    """A closed loop in which two points keep their distance, as on a rod without mass."""

    OPENSIM_TYPE = "ConstantDistanceConstraint"
    kind: Literal["distance"]
    """`distance` selects this kind of constraint."""

    distance: Positive
    """How far apart the two points stay, in metres."""


class LineConstraint(Constraint):
    """A closed loop in which the second point stays on a line through the first."""

    OPENSIM_TYPE = "PointOnLineConstraint"
    kind: Literal["line"]
    """`line` selects this kind of constraint."""

    direction: Direction
    """The line's direction in the frame of the first body: `x`, `-x`, `y` and so on, or a vector."""


AnyConstraint = Annotated[
    PointConstraint | WeldConstraint | DistanceConstraint | LineConstraint, Field(discriminator="kind")
]
CONSTRAINT_KINDS: dict[str, type[Constraint]] = {
    "point": PointConstraint,
    "weld": WeldConstraint,
    "distance": DistanceConstraint,
    "line": LineConstraint,
}
