"""What closes a loop between two bodies of the tree, or between a body and the ground."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, reject
from maegeri.model.skeleton import Frame, Place
from maegeri.model.values import Direction, Name, Positive


class Constraint(Document):
    OPENSIM_TYPE: ClassVar[str]

    name: Name
    kind: str
    first: Place
    second: Place

    @model_validator(mode="after")
    def _joins_two_bodies(self) -> Self:
        if self.first.body == self.second.body:
            reject(("second", "body"), f"Both of its ends are on '{self.first.body}'.")
        return self


class PointConstraint(Constraint):
    """The two points stay together, as in a ball joint."""

    OPENSIM_TYPE = "PointConstraint"
    kind: Literal["point"]


class WeldConstraint(Constraint):
    """The two frames stay together."""

    OPENSIM_TYPE = "WeldConstraint"
    kind: Literal["weld"]
    first: Frame
    second: Frame


class DistanceConstraint(Constraint):
    """The two points stay `distance` metres apart, as on a rod without mass."""

    OPENSIM_TYPE = "ConstantDistanceConstraint"
    kind: Literal["distance"]
    distance: Positive


class LineConstraint(Constraint):
    """The second point stays on the line through the first, whose `direction` is in the first body."""

    OPENSIM_TYPE = "PointOnLineConstraint"
    kind: Literal["line"]
    direction: Direction


AnyConstraint = Annotated[
    PointConstraint | WeldConstraint | DistanceConstraint | LineConstraint, Field(discriminator="kind")
]
CONSTRAINT_KINDS: dict[str, type[Constraint]] = {
    "point": PointConstraint,
    "weld": WeldConstraint,
    "distance": DistanceConstraint,
    "line": LineConstraint,
}
