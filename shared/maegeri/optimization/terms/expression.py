"""The user's own formula."""

from typing import Literal

import numpy as np

from maegeri.documents import Location, rejecting
from maegeri.model.model import Model
from maegeri.optimization.formula import parse_formula
from maegeri.optimization.terms.term import Reduction, Score, Term
from maegeri.simulation.movement import Movement


class Expression(Term):
    """A term of your own, written as a formula of the movement."""

    kind: Literal["expression"] = "expression"
    """`expression` selects this term."""

    formula: str
    """A formula of `time` and of the motion's channels, with dots for their slashes, as in `max(-knee.speed -
    300, 0)^2 + 1e-4 * vasti.force`. Values are in degrees, metres, seconds and newtons.
    """

    reduce: Reduction = "integral"
    """How the formula's values over the window become one number."""

    @property
    def in_words(self) -> str:
        return f"{self.reduce} of {self.formula}"

    def check(self, model: Model, location: Location) -> None:
        with rejecting((*location, "formula")):
            parse_formula(self.formula, model)

    @np.errstate(all="ignore")  # a formula of time alone is computed now, and may be undefined somewhere
    def trace(self, movement: Movement) -> Score:
        value = self.reduced(movement, parse_formula(self.formula, movement.model)(movement), self.reduce)
        return Score(value, {"expression": value})
