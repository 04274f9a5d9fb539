"""What all objective terms have in common."""

from abc import abstractmethod
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from maegeri.compiler.trace import Scalar
from maegeri.documents import Document, Location, Number, reject
from maegeri.model.values import Bounded
from maegeri.physics.movement import Movement
from maegeri.problem.setup import Setup

Time = Annotated[Number, Field(ge=0)]


class Score(NamedTuple):
    """A term's value before weighting, and what it measured on the way, after the last step."""

    value: Scalar
    measures: dict[str, Scalar]


class Term(Document):
    """One part of the objective, taken over `window` (seconds) or else over the whole movement."""

    kind: str
    weight: Bounded = 1
    window: tuple[Time, Time] | None = None

    @model_validator(mode="after")
    def _window_runs_forward(self) -> Self:
        if self.window and self.window[0] >= self.window[1]:
            reject(("window",), f"A window is [start, end] with the start first, not {list(self.window)}.")
        return self

    def check(self, setup: Setup, location: Location) -> None:
        """Rejects, below `location`, whatever does not fit the model or the duration."""
        if self.window and self.window[1] > setup.duration * (1 + 1e-12):
            message = (
                f"{list(self.window)} lies outside the movement, which runs from 0 to {setup.duration:g} s."
            )
            reject((*location, "window"), message)

    @abstractmethod
    def trace(self, movement: Movement) -> Score:
        """Adds the term's running sums to the movement's loop."""

    def span(self, movement: Movement) -> tuple[float, float]:
        return self.window or (0.0, float(movement.grid.times[-1]))

    def integral(self, movement: Movement, integrand: Scalar) -> Scalar:
        """∫ integrand dt over the window."""
        return movement.loop.total(movement.grid.integral_weights(*self.span(movement)) * integrand)
