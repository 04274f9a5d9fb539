"""The user's own formula."""

from typing import Literal

import numpy as np

from maegeri.documents import Location, rejecting
from maegeri.model.model import Model
from maegeri.optimization.formula import parse_formula
from maegeri.optimization.terms.term import Reduction, Score, Term
from maegeri.simulation.movement import Movement


class Expression(Term):
    """A formula's integral, mean, minimum, maximum or final value over the window."""

    kind: Literal["expression"] = "expression"
    formula: str
    reduce: Reduction = "integral"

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
