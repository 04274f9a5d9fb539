"""Bring a point close to a target."""

from typing import Literal

from maegeri.compiler.functions import sqrt
from maegeri.physics.movement import Movement
from maegeri.problem.terms.aimed import Aimed
from maegeri.problem.terms.term import Reduction, Score


class Reach(Aimed):
    """The point's distance from the target in metres, by default at the end of the window."""

    kind: Literal["reach"] = "reach"
    reduce: Reduction = "final"

    def trace(self, movement: Movement) -> Score:
        offset = self.offset(movement)
        distance = self.reduced(movement, sqrt(offset.dot(offset)), self.reduce)
        return Score(distance, {"distance": distance})
