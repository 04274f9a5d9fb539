"""What all objective terms have in common."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from maegeri.compiler.functions import maximum, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Array, Scalar
from maegeri.documents import Document, Location, Number, Text, reject
from maegeri.formats.motion import Motion
from maegeri.mechanics.kinematics import Tree
from maegeri.model.model import Model
from maegeri.model.values import Bounded
from maegeri.simulation.grid import SAME_INSTANT, SAMPLE_INTERVAL
from maegeri.simulation.movement import Movement

MISS_DEGREES, MISS_METRES = 5, 0.02  # about what a gait lab can measure twice alike
DEGREES_PER_METRE = 100  # where errors of both kinds are added up
Time = Annotated[Number, Field(ge=0)]
Reduction = Literal["integral", "mean", "minimum", "maximum", "final"]


class Score(NamedTuple):
    """A term's value before weighting, and what it measured on the way, after the last step.

    A measure that does not apply, such as the time of a contact that never came, is NaN. `violation` is above
    zero if the movement is no attempt at the task at all, which no other objective may make up for.
    """

    value: Scalar
    measures: dict[str, Scalar]
    violation: Scalar = 0.0


class Setting(NamedTuple):
    """What a term is checked against, and where it stands in the document."""

    model: Model
    duration: float
    location: Location


class Achieved(NamedTuple):
    """A whole replay. `q` has its free coordinates, each (rows,) in SI units."""

    tree: Tree
    motion: Motion
    q: list[Array]
    measures: Mapping[str, float]

    def noticeable(self, coordinate: str, error: float) -> str | None:
        """An error in degrees or metres as text, unless it is too small to call a miss."""
        if coordinate in self.tree.model.angles():
            return f"{error:.1f}°" if error > MISS_DEGREES else None
        return f"{100 * error:.1f} cm" if error > MISS_METRES else None


class Term(Document):
    """One part of the objective."""

    kind: str
    name: Text | None = None
    """What results call the term. Without a name, they describe it in words."""

    weight: Bounded = 1
    """The factor by which the term's value is multiplied in the objective."""

    window: tuple[Time, Time] | None = None
    """The [start, end] times in seconds over which the term is taken. By default it is the whole movement."""

    @model_validator(mode="after")
    def _window_runs_forward(self) -> Self:
        if self.window and self.window[1] - self.window[0] < 1e-6:
            reject(("window",), f"A window is [start, end] with the start first, not {list(self.window)}.")
        return self

    @property
    def in_words(self) -> str:
        """What results call it if it has no name."""
        return self.kind.replace("_", " ")

    def fitted(self, setting: Setting) -> Self:
        """The term with what it needs of any table that it was given. Rejects what does not fit."""
        if self.window and self.window[1] > setting.duration * (1 + 1e-12):
            message = (
                f"{list(self.window)} lies outside the movement, which runs from 0 to {setting.duration:g} s."
            )
            reject((*setting.location, "window"), message)
        self.check(setting.model, setting.location)
        return self

    def check(self, model: Model, location: Location) -> None:
        """Rejects, below `location`, names that the model does not have."""

    def input_warnings(self, model: Model) -> list[str]:
        """What the user should hear of this term before the search."""
        return []

    @property
    def initial(self) -> Mapping[str, float]:
        """What it says of the job's start, where the job's own `initial` says nothing."""
        return {}

    def shortfall(self, achieved: Achieved) -> str | None:
        """How a replay misses this term's target, if it has one and misses it."""
        return None

    def rows_inside(self, motion: Motion) -> NDArray[np.bool_]:
        start, end = self.window or (0, math.inf)
        times = motion["time"]
        interval = max(SAMPLE_INTERVAL, times[:2].max())  # so that even a short window has a row
        return np.asarray((times >= start - interval) & (times <= end + SAME_INSTANT))

    @abstractmethod
    def trace(self, movement: Movement) -> Score:
        """Adds the term's running sums to the movement's loop, which has a pass at each end of the window."""

    def span(self, movement: Movement) -> tuple[float, float]:
        return self.window or (0.0, float(movement.grid.times[-1]))

    def inside(self, movement: Movement) -> NDArray[np.bool_]:
        """Which passes lie in the window."""
        (start, end), times = self.span(movement), movement.grid.times
        return (times >= start - 2 * SAME_INSTANT) & (times <= end + 2 * SAME_INSTANT)

    def integral(self, movement: Movement, integrand: Scalar) -> Scalar:
        """∫ integrand dt over the window."""
        return movement.loop.total(movement.grid.integral_weights(*self.span(movement)) * integrand)

    def peak(self, movement: Movement, value: Scalar) -> Scalar:
        """The greatest so far in the window of a value that is not negative. Before the window it is zero."""
        highest = movement.loop.carry(0.0)
        return movement.loop.update(highest, where(self.inside(movement), maximum(highest, value), highest))

    def reduced(self, movement: Movement, value: Scalar, reduction: Reduction) -> Scalar:
        """One number for the window. A NaN inside it is passed on, and one outside it is not."""
        loop, inside, (start, end) = movement.loop, self.inside(movement), self.span(movement)
        if reduction in ("integral", "mean"):
            integral = self.integral(movement, where(inside, value, 0.0))
            return integral * parameter(1 / (end - start)) if reduction == "mean" else integral
        if reduction == "final":
            latest = loop.carry(0.0)
            return loop.update(latest, where(inside, value, latest))
        sign, highest = 1.0 if reduction == "maximum" else -1.0, loop.carry(-math.inf)
        higher = where(value <= value, maximum(highest, sign * value), value)
        return sign * loop.update(highest, where(inside, higher, highest))
