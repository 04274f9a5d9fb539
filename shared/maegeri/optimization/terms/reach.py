"""Bring a point close to a target."""

from typing import Literal

import numpy as np

from maegeri.compiler.functions import sqrt
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.optimization.terms.aimed import Aimed
from maegeri.optimization.terms.term import MISS_METRES, Achieved, Reduction, Score
from maegeri.simulation.movement import Movement


class Reach(Aimed):
    """A term that brings a point of the body close to a target. Its value is their distance in metres."""

    kind: Literal["reach"] = "reach"
    """`reach` selects this term."""

    reduce: Reduction = "final"
    """How the distances over the window become one number. `final` takes the one at its end."""

    def trace(self, movement: Movement) -> Score:
        offset = self.offset(movement)
        distance = self.reduced(movement, sqrt(offset.dot(offset)), self.reduce)
        return Score(distance, {"distance": distance})

    def shortfall(self, achieved: Achieved) -> str | None:
        body, location = self.place(achieved.tree.model)
        rows = self.rows_inside(achieved.motion)
        pose = Pose(achieved.tree, [values[rows] for values in achieved.q])
        offset = pose.point(body, location) - Vector(*self.target)
        distances = np.atleast_1d(np.asarray(offset.norm()))
        # A mean may include the way to the target, so it misses only if its end does too.
        mostly = min(float(np.median(distances)), distances[-1])
        verb, distance = {
            "final": ("ends", distances[-1]),
            "minimum": ("stays at least", distances.min()),
            "maximum": ("gets as far as", distances.max()),
        }.get(self.reduce, ("is mostly at least", mostly))
        return f"{self.point_name} {verb} {100 * distance:.1f} cm from it" if distance > MISS_METRES else None
