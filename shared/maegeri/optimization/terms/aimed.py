"""Terms that bring a point of the body to a target."""

from typing import Any

from pydantic import field_validator

from maegeri.compiler.loop import parameter
from maegeri.documents import Document, Location, require_known
from maegeri.mechanics.vectors import Vector
from maegeri.model.model import Model
from maegeri.model.values import Name, Point
from maegeri.optimization.terms.term import Term
from maegeri.simulation.movement import Movement


class BodyPoint(Document):
    """A point that is fixed in a body, for a term that has no marker to name."""

    body: Name
    """The name of the body that carries the point."""

    location: Point = (0, 0, 0)
    """The point's position in that body's frame, in metres."""


class Aimed(Term):
    """A term that brings a point of the body to a target."""

    point: Name | BodyPoint
    """The point of the body that should get to the target: a marker's name, or `{body, location}`."""

    target: Point
    """The target's position as [x, y, z] in metres, in the ground's frame, where y is up."""

    @field_validator("point", mode="before")
    @classmethod
    def _one_reading(cls, point: Any) -> Any:
        """Spares the user an error from each member of the union."""
        return point if isinstance(point, str | BodyPoint) else BodyPoint.model_validate(point)

    def check(self, model: Model, location: Location) -> None:
        if isinstance(self.point, str):
            require_known(
                (*location, "point"), "marker", self.point, [marker.name for marker in model.markers]
            )
        else:
            require_known(
                (*location, "point", "body"), "body", self.point.body, [body.name for body in model.bodies]
            )

    def place(self, model: Model) -> tuple[str, Point]:
        """The point's body, and its location there."""
        point = (
            next(m for m in model.markers if m.name == self.point)
            if isinstance(self.point, str)
            else self.point
        )
        return point.body, point.location

    @property
    def point_name(self) -> str:
        return self.point if isinstance(self.point, str) else f"the point on {self.point.body}"

    @property
    def in_words(self) -> str:
        return f"{self.kind} with {self.point_name}"

    def offset(self, movement: Movement) -> Vector:
        """From the target to the point."""
        return movement.sample.pose.point(*self.place(movement.model)) - Vector(*map(parameter, self.target))
