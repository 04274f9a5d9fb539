"""Keep a coordinate at a target."""

from typing import Literal

import numpy as np

from maegeri.compiler.functions import sqrt
from maegeri.compiler.loop import parameter
from maegeri.documents import Location, require_known
from maegeri.model.model import Model
from maegeri.model.values import Bounded, Name
from maegeri.optimization.terms.term import Achieved, Score, Term
from maegeri.simulation.movement import Movement


class Hold(Term):
    """A term that keeps a coordinate at a target. Its value is √∫(coordinate − target)² dt."""

    kind: Literal["hold"] = "hold"
    """`hold` selects this term."""

    coordinate: Name
    """The name of the coordinate to hold."""

    target: Bounded
    """The value to hold it at, in degrees or metres."""

    @property
    def in_words(self) -> str:
        return f"hold {self.coordinate} at {self.target:g}"

    def check(self, model: Model, location: Location) -> None:
        require_known((*location, "coordinate"), "coordinate", self.coordinate, model.coordinate_names)

    def trace(self, movement: Movement) -> Score:
        error = movement.channel(self.coordinate) - parameter(self.target)
        squared = self.integral(movement, error * error)
        start, end = self.span(movement)
        return Score(sqrt(squared), {"rms_error": sqrt(squared * parameter(1 / (end - start)))})

    def shortfall(self, achieved: Achieved) -> str | None:
        """The median leaves out the way to the target, which a window may include."""
        values = achieved.motion[self.coordinate][self.rows_inside(achieved.motion)]
        error = achieved.noticeable(self.coordinate, float(np.median(np.abs(values - self.target))))
        return error and f"for half of the time, {self.coordinate} is {error} or more from {self.target:g}"
